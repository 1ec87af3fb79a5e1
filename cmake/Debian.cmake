# `cpack` makes one .deb of all that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The faro maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The faro command, its libraries and plugins, and the files to build against them.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What a plugin that uses the C++ kit links.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libisal-dev, libsimdjson-dev, pkg-config")
include(CPack)
