faro_layer(shuffle PUBLIC faro::serde faro::net)
