# The script behind terrane_embed: writes FILES, under their NAMES, as the C array PREFIX_files in OUTPUT.
set(arrays "")
set(rows "")
set(index 0)
foreach(name file IN ZIP_LISTS NAMES FILES)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const uint8_t file_${index}[] = {${bytes}0};\n")
    string(APPEND rows "    {\"${name}\", {file_${index}, sizeof file_${index} - 1}},\n")
    math(EXPR index "${index} + 1")
endforeach()

file(WRITE ${OUTPUT} "#include \"embedded.h\"\n\n${arrays}\n"
    "const embedded_file ${PREFIX}_files[] = {\n${rows}};\n"
    "const size_t ${PREFIX}_file_count = ${index};\n")
