# cmake -DINPUT=FILE -DNAME=NAME -DOUTPUT=FILE.c -P embed.cmake: a file's text as a C string.
file(READ "${INPUT}" digits HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
file(WRITE "${OUTPUT}" "const char ${NAME}[] = {${characters} 0};\n")
