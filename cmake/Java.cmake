# Finds Spark and a JDK, and sets FARO_SPARK_FOUND if the Spark adapter is to be built.

set(FARO_SPARK_HOME "" CACHE PATH "The Spark 4.1 to build the adapter with; by default SPARK_HOME")
if(NOT FARO_SPARK_HOME)
  set_property(CACHE FARO_SPARK_HOME PROPERTY VALUE "$ENV{SPARK_HOME}")
endif()

# The hdfs plugin needs only this header, and finds a JVM when it runs.
find_program(FARO_JAVAC javac HINTS $ENV{JAVA_HOME}/bin)
if(FARO_JAVAC)
  file(REAL_PATH ${FARO_JAVAC} javac)
  cmake_path(GET javac PARENT_PATH jdk_bin)
  find_path(FARO_JNI_INCLUDE jni.h HINTS ${jdk_bin}/../include)
endif()

set(FARO_SPARK_JAR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/faro-spark.jar)
set(FARO_SPARK_FOUND OFF)
# A JVM cannot load sanitized code.
if(FARO_SPARK_HOME AND PROJECT_IS_TOP_LEVEL AND NOT FARO_SANITIZE)
  file(GLOB FARO_SPARK_CORE ${FARO_SPARK_HOME}/jars/spark-core_2.13-4.1.*.jar)
  find_package(Java 17 QUIET COMPONENTS Development)
  if(NOT FARO_SPARK_CORE)
    message(WARNING "faro-spark.jar is not built: ${FARO_SPARK_HOME}/jars holds no Spark 4.1")
  elseif(NOT Java_FOUND OR NOT FARO_JNI_INCLUDE)
    message(WARNING "faro-spark.jar is not built: it needs a JDK, 17 or later")
  else()
    set(FARO_SPARK_FOUND ON)
  endif()
endif()

# faro_jar(TARGET JAR [USES jar...] [FILES file...]) compiles the Java under the current folder
# against Spark. The files go into the jar's folder io/faro/spark/native.
function(faro_jar target jar)
  cmake_parse_arguments(arg "" "" "USES;FILES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.java)
  set(content ${CMAKE_CURRENT_BINARY_DIR}/${target}.content)
  string(JOIN : class_path ${FARO_SPARK_HOME}/jars/* ${arg_USES})
  set(add_files)
  if(arg_FILES)
    set(add_files COMMAND ${CMAKE_COMMAND} -E make_directory ${content}/io/faro/spark/native
                  COMMAND ${CMAKE_COMMAND} -E copy ${arg_FILES} ${content}/io/faro/spark/native)
  endif()
  # Spark's jars name files and annotations that they do not bring, hence -path and -classfile.
  add_custom_command(
    OUTPUT ${jar}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${content}
    COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 --release 17 -encoding UTF-8
            -proc:none -Xlint:all,-path,-classfile -Werror -cp ${class_path} -d ${content} ${sources}
    ${add_files}
    COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} -C ${content} .
    DEPENDS ${sources} ${FARO_SPARK_CORE} ${arg_USES} ${arg_FILES}
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${jar})
endfunction()
