faro_layer(serde PUBLIC faro::registry)
