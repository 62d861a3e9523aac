# Writes two tables from Khronos' headers: the names that messages use, and OpenCL.std's functions.
find_path(SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)
set(spirv_folder ${SPIRV_HEADERS}/spirv/unified1)

file(STRINGS ${spirv_folder}/spirv.h names REGEX
     "^ +Spv(Op|Capability|BuiltIn|ExecutionMode|StorageClass|AddressingModel)[A-Za-z0-9_]+ = [0-9]+,")
list(TRANSFORM names REPLACE " +Spv([A-Za-z0-9_]+) = ([0-9]+)," "\" \\2:\\1\"")
list(JOIN names "\n" names)
file(CONFIGURE OUTPUT generated/spirv_names.inc CONTENT "${names}\n")

file(READ ${spirv_folder}/extinst.opencl.std.100.grammar.json grammar)
set(entry "\"opname\" *: *\"([a-z0-9_]+)\",[ \r\n]*\"opcode\" *: *([0-9]+)")
string(REGEX MATCHALL "${entry}" functions "${grammar}")
list(TRANSFORM functions REPLACE "${entry}" "[\\2] = \"\\1\",")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT generated/spirv_opencl.inc CONTENT "${functions}\n")
