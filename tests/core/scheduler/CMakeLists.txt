faro_test(scheduler)
faro_link_internals(scheduler_test core)
