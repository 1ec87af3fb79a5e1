# What drivers and executors tell each other. Both are one binary, so this needs no versions.
# messages.h has the same messages as plain structs, with their meanings.
@0xc3a1f7d2b95e4086;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("faro::control");

struct Code {
  function @0 :UInt32;
  arguments @1 :List(Data);
  partitionArguments @2 :List(Data);
}

struct StageNode {
  id @0 :UInt32;
  partitions @1 :UInt32;
  compute @2 :Code;
  parents @3 :List(UInt32);
  shuffles @4 :List(UInt32);
  cache @5 :Cache;
  accumulates @6 :Bool;
  omitted @7 :Bool;
  argumentTicket @8 :UInt64;
  ordered @9 :Bool;
  sortedByHash @10 :Bool;
  title @11 :Data;
  isOperator @12 :Bool;

  struct Cache {
    id @0 :UInt32;
    level @1 :UInt8;
    kernels @2 :UInt32;
  }
}

struct CacheKey {
  cache @0 :UInt32;
  partition @1 :UInt32;
}

struct StageGraph {
  stage @0 :UInt32;
  nodes @1 :List(StageNode);
  output @2 :Output;

  struct Output {
    shuffle @0 :UInt32;
    partitions @1 :UInt32;
    router @2 :Code;
  }
}

struct Output {
  shuffle @0 :UInt32;
  attempt @1 :UInt64;
}

struct ToExecutor {
  union {
    graph @0 :StageGraph;
    launch :group {
      stage @1 :UInt32;
      attempt @2 :UInt64;
      first @3 :UInt32;
      count @4 :UInt32;
      index @17 :UInt32;
    }
    cancel @5 :UInt64;
    dropStage @6 :UInt32;
    dropOutput @7 :Output;
    dropShuffle @8 :UInt32;
    forgetPeer @9 :Text;
    dropCache @10 :UInt32;
    dropBlock @11 :CacheKey;
    copyBlock :group {
      ticket @12 :UInt64;
      key @13 :CacheKey;
      level @14 :UInt8;
      from @15 :Text;
    }
    dropBroadcast @16 :UInt64;
    neighbours :group {
      peer @18 :Text;
      executors @19 :UInt32;
      onMachine @20 :UInt32;
      cores @21 :UInt32;
    }
  }
}

struct Failure {
  code @0 :UInt8;
  message @1 :Data;
  partition @2 :UInt32;
  lostOutput @3 :Output;
  lostMap @4 :UInt32;
  wantsWholeGraph @5 :Bool;
  preempted @6 :Bool;
}

struct BlockNews {
  key @0 :CacheKey;
  holder @1 :UInt32;
  present @2 :Bool;
}

struct PartitionUpdates {
  node @0 :UInt32;
  partition @1 :UInt32;
  whole @2 :Bool;
  kept @3 :Bool;
  keptIn @4 :UInt32;
  updates @5 :List(Update);

  struct Update {
    accumulator @0 :UInt64;
    value @1 :Data;
  }
}

struct ToDriver {
  union {
    hello :group {
      executor @0 :UInt32;
      address @1 :Text;
      fingerprint @2 :Text;
      hostName @22 :Text;
    }
    finished :group {
      attempt @3 :UInt64;
      metrics @4 :List(UInt64);
      result @5 :Data;
      status @6 :Data;
      failure @7 :Failure;
      blocks @10 :List(BlockNews);
      updates @11 :List(PartitionUpdates);
    }
    askBlocks :group {
      shuffle @8 :UInt32;
      partition @9 :UInt32;
      firstMap @20 :UInt32;
      maps @21 :UInt32;
      wanted @23 :UInt32;
    }
    heartbeat @12 :UInt32;
    copied :group {
      ticket @13 :UInt64;
      block @14 :BlockNews;
    }
    askHolders @15 :CacheKey;
    askBroadcast :group {
      id @16 :UInt64;
      offset @17 :UInt64;
    }
    askArgument :group {
      ticket @18 :UInt64;
      partition @19 :UInt32;
    }
  }
}

struct Holders {
  holders @0 :List(Holder);

  struct Holder {
    executor @0 :UInt32;
    address @1 :Text;
  }
}

struct BlocksAnswer {
  lists @0 :List(BlockList);
  failure @1 :Failure;
}

struct BlockList {
  peers @0 :List(Text);
  blocks @1 :List(Block);
  format @2 :UInt16;
  schemaDigest @3 :UInt64;
  locations @4 :List(Data);

  struct Block {
    attempt @0 :UInt64;
    map @1 :UInt32;
    peer @2 :UInt32;
    size @3 :UInt64;
  }
}
