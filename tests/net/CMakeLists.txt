faro_test(net)
# To play a peer that knows the secret and breaks the protocol.
faro_link_internals(net_test net)
