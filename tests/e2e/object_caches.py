"""The caches of C objects that a project may put in front of its compiler."""

from servers import free_port, is_open
from world import need, wait_until


def start_ccache(w):
    """Returns the command's first word."""
    w.env["CCACHE_DIR"] = w.base / "ccache"
    return need("ccache")


def start_sccache(w):
    """Starts a server that ends with the test, and returns the command's first word."""
    port = free_port()
    (w.base / "sccache.toml").write_text("")
    w.env.update(
        SCCACHE_CONF=w.base / "sccache.toml",
        SCCACHE_DIR=w.base / "sccache",
        SCCACHE_SERVER_PORT=port,
        SCCACHE_IDLE_TIMEOUT=0,
    )
    w.start(need("sccache"), env={"SCCACHE_START_SERVER": 1, "SCCACHE_NO_DAEMON": 1})
    wait_until(lambda: is_open(port))
    return need("sccache")
