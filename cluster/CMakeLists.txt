faro_layer(cluster PUBLIC faro::registry faro::net Threads::Threads)
