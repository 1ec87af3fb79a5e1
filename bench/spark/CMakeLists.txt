if(FARO_SPARK_FOUND)
  faro_jar(spark_bench ${PROJECT_BINARY_DIR}/bench/spark-bench.jar USES ${FARO_SPARK_JAR})
  add_dependencies(spark_bench faro_spark)
endif()
