faro_test(base faro::base)
