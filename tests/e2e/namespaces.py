"""Commands that run another in namespaces of its own."""

import os
import subprocess

from world import need


def unshare(*flags):
    command = [need("unshare"), *flags]
    if subprocess.run([*command, "true"], capture_output=True).returncode != 0:
        need("permission to make namespaces")
    return command


def mounted(source, target):
    """Runs a command in a mount namespace of its own, with `source` bound over `target`."""
    script = 'mount --bind "$0" "$1" && shift && exec "$@"'
    # mount(8) wants to be root, and the client must have the daemon's user id again.
    back = ["unshare", f"--map-user={os.geteuid()}"]
    return [*unshare("--map-root-user", "--mount"), "sh", "-c", script, source, target, *back]
