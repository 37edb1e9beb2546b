# cmake -DFOLDER=... -DOUTPUT=... -P embed.cmake: writes the files of a folder as the C that default_world.h declares.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
list(FILTER names EXCLUDE REGEX "(^|/)\\.|~$")
list(LENGTH names count)

set(arrays "")
set(rows "")
set(index 0)
foreach(name IN LISTS names)
    file(READ ${FOLDER}/${name} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const uint8_t file_${index}[] = {${bytes}0};\n")
    string(APPEND rows "    {\"${name}\", {file_${index}, sizeof file_${index} - 1}},\n")
    math(EXPR index "${index} + 1")
endforeach()

file(WRITE ${OUTPUT} "#include \"default_world.h\"\n\n${arrays}\n"
    "const default_world_file default_world_files[] = {\n${rows}};\n"
    "const size_t default_world_file_count = ${count};\n")
