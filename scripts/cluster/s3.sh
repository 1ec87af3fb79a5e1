# shellcheck shell=bash disable=SC2153
# SeaweedFS as an S3 server that checks signatures. It builds on daemons.sh.

# prepare_s3 SCRIPT_ARGUMENT...
# The script starts again in a network namespace that has only loopback. So neither the server nor
# a client can call out.
prepare_s3() {
  need "Run scripts/packages test." curl ip unshare
  if [[ $(readlink /proc/self/ns/net) != "${FARO_S3_NETWORK-}" ]]; then
    get_seaweed
    local unshare=(unshare --net)
    ((EUID == 0)) || unshare+=(--map-current-user --keep-caps)
    "${unshare[@]}" true 2>/dev/null || skip "This user cannot make a network namespace."
    # shellcheck disable=SC2016 # The inner shell expands these.
    exec "${unshare[@]}" bash -c 'ip link set lo up &&
      FARO_S3_NETWORK=$(readlink /proc/self/ns/net) exec setpriv --ambient-caps=-all "$@"' \
      - "$0" "$@"
  fi
}

get_seaweed() {
  [[ -z ${FARO_WEED-} ]] || return 0
  need "It gets SeaweedFS from conda-forge; or set FARO_WEED to that program." micromamba
  FARO_WEED=$(
    # shellcheck source=scripts/common.sh
    source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
    conda_environment seaweedfs=4.18 </dev/null
  )/bin/weed
  export FARO_WEED
}

# put PATH: an empty object, or a bucket. The keys stay off the command line.
put() {
  curl --silent --fail --output /dev/null --max-time 20 --request PUT --data '' \
    --aws-sigv4 aws:amz:us-east-1:s3 --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' \
    --config - "$AWS_ENDPOINT_URL/$1" <<<"user = $AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY"
}

# SeaweedFS names sockets in /tmp after its ports, and no network namespace hides those. It also
# takes the port that is 10000 higher than each.
seaweed_sockets() { compgen -G "/tmp/seaweedfs-*-$((first_port / 10 + 1000))?.sock"; }

remove_seaweed_sockets() { seaweed_sockets | xargs --no-run-if-empty rm -f; }

start_s3() {
  local folder=$FARO_CLUSTER_DIR
  while first_port=$((10000 + SRANDOM % 1000 * 10)) && seaweed_sockets >/dev/null; do :; done
  # shellcheck disable=SC2034 # daemons.sh calls it.
  before_daemons_end=remove_seaweed_sockets
  unset "${!AWS_@}" {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY FARO_S3_NETWORK
  export AWS_ACCESS_KEY_ID=faro$SRANDOM AWS_SECRET_ACCESS_KEY=s$SRANDOM$SRANDOM$SRANDOM \
    AWS_ENDPOINT_URL=http://127.0.0.1:$first_port AWS_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true \
    AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null \
    FARO_CLUSTER_MASTER='local-cluster[2,2,1024]' FARO_CLUSTER_URL=s3://faro/work
  # The key "reader" has the same secret, and may not write.
  cat >"$folder/keys.json" <<END
{"identities": [
  {"name": "owner", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
   "credentials": [{"accessKey": "$AWS_ACCESS_KEY_ID", "secretKey": "$AWS_SECRET_ACCESS_KEY"}]},
  {"name": "reader", "actions": ["Read", "List"],
   "credentials": [{"accessKey": "reader", "secretKey": "$AWS_SECRET_ACCESS_KEY"}]}]}
END
  mkdir "$folder/data"
  start_daemon seaweed env --unset AWS_ACCESS_KEY_ID --unset AWS_SECRET_ACCESS_KEY HOME="$folder" \
    "$FARO_WEED" -logtostderr server -dir "$folder/data" -ip 127.0.0.1 -ip.bind 127.0.0.1 \
    -master.telemetry=false -master.peers none -master.volumeSizeLimitMB 1024 -volume.max 100 \
    -volume.minFreeSpace 0 -volume.preStopSeconds 0 -filer.localSocket "$folder/filer.socket" \
    -master.port $((first_port + 1)) -volume.port $((first_port + 2)) -filer.port $((first_port + 3)) \
    -s3 -s3.port "$first_port" -s3.config "$folder/keys.json" -s3.port.iceberg 0 \
    -s3.localSocket "$folder/s3.socket"
  await "the bucket was made" put faro
  await "the server took an object" put faro/ready
}
