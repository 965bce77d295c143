# cmake -DFOLDER=... -DOUTPUT=... -P EmbedProbes.cmake: makes the table of client/probes/shipped.h.

file(GLOB names RELATIVE "${FOLDER}" "${FOLDER}/GL_*")
set(rows "")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(LENGTH "${digits}" digit_count)
  string(APPEND rows "    {\"${name}\", {\"${escaped}\", ${digit_count} / 2}},\n")
endforeach()
list(LENGTH names count)
file(WRITE "${OUTPUT}" "#include \"client/probes/shipped.h\"

const struct shipped_probe shipped_probes[] = {
${rows}};
const size_t shipped_probe_count = ${count};
")
