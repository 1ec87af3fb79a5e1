if(FARO_JNI_INCLUDE)
  faro_file_system(hdfs Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(faro_plugin_hdfs SYSTEM PRIVATE ${FARO_JNI_INCLUDE}
                             ${FARO_JNI_INCLUDE}/linux)
  # A JVM cannot be unloaded, so neither can the code of the threads that call it.
  target_link_options(faro_plugin_hdfs PRIVATE LINKER:-z,nodelete)
endif()
