find_library(duckdb_library duckdb PATHS ${FARO_DUCKDB}/lib ${FARO_DUCKDB} NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_path(duckdb_headers duckdb.h PATHS ${FARO_DUCKDB}/include ${FARO_DUCKDB} NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(REAL_PATH ${duckdb_library} duckdb_library)
add_library(faro_duckdb SHARED IMPORTED GLOBAL)
set_target_properties(faro_duckdb PROPERTIES IMPORTED_LOCATION ${duckdb_library}
                      INTERFACE_INCLUDE_DIRECTORIES ${duckdb_headers})

faro_layer(sql PUBLIC faro::core PRIVATE faro_duckdb nlohmann_json::nlohmann_json simdjson::simdjson)
faro_always_join(faro_sql)
# DuckDB has the hot loops, and -O3 would only lengthen the build.
target_compile_options(faro_sql PRIVATE $<$<CONFIG:Release>:-O2>)

# The catalog's metadata.
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
target_link_libraries(faro_sql PRIVATE PkgConfig::sqlite)

# Avro's codecs.
pkg_check_modules(lzma REQUIRED IMPORTED_TARGET GLOBAL liblzma)
target_link_libraries(faro_sql PRIVATE BZip2::BZip2 PkgConfig::isal PkgConfig::lzma PkgConfig::snappy
                      PkgConfig::zstd ${CMAKE_DL_LIBS})

# Spark's functions: regular expressions, letter case and charsets, and hashes.
pkg_check_modules(functions REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8 icu-uc libcrypto libxxhash)
target_link_libraries(faro_sql PRIVATE PkgConfig::functions)

if(FARO_ORC)
  add_subdirectory(orc)
  add_dependencies(faro_sql faro_orc)
endif()

# DuckDB's soname has no version, so faro keeps its copy in a folder of its own, built or installed.
# A process has one libcrypto, and S3's client needs the newer one that it brings.
set_target_properties(faro_sql PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/faro;$ORIGIN/faro/aws"
                      INSTALL_RPATH_USE_LINK_PATH OFF)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/faro)
file(CREATE_LINK ${duckdb_library} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/faro/libduckdb.so SYMBOLIC)
if(FARO_INSTALL)
  install(PROGRAMS ${duckdb_library} DESTINATION ${CMAKE_INSTALL_LIBDIR}/faro RENAME libduckdb.so)
  install(FILES ${FARO_DUCKDB}/LICENSE TYPE DOC RENAME LICENSE.duckdb OPTIONAL)
endif()
