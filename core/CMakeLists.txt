faro_layer(core PUBLIC faro::shuffle Threads::Threads
           PRIVATE BZip2::BZip2 PkgConfig::isal PkgConfig::lz4 PkgConfig::snappy PkgConfig::zstd)
# A driver knows its executors by their build id.
target_link_options(faro_core INTERFACE LINKER:--build-id)
faro_messages(faro_core src/control.capnp)

# Code that runs once per task or less often takes longer to optimize than to run.
file(GLOB control_sources CONFIGURE_DEPENDS src/driver/*.cpp src/launch/*.cpp src/executor/*.cpp
     src/storage/*.cpp
     src/messages_*.cpp src/context.cpp src/run.cpp src/settings.cpp)
faro_optimize(-O1 ${control_sources})

# The same goes for code that leaves its loops to a library.
file(GLOB file_sources CONFIGURE_DEPENDS src/objects/*.cpp src/report/*.cpp src/text/*.cpp)
list(FILTER file_sources EXCLUDE REGEX "/(delimited|lines|to_text|words)\\.cpp$")
faro_optimize(-O1 ${file_sources})
