# ccache knows files by their paths from the working directory. From faro's build folder, those are
# the same as in the main build.
set(CMAKE_CXX_COMPILER_LAUNCHER env --chdir=${PROJECT_BINARY_DIR}
                                CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ccache)
