"""Which server holds a key. A lone Redis is a cluster of one."""

from typing import Any, NamedTuple

from hiredis import ReplyError

from foreword.redis.address import Node
from foreword.redis.commands import SLOTS, pack

ASKING = pack("ASKING")


class Topology(NamedTuple):
    owners: list[Node]  # By slot.
    nodes: list[Node]  # Replicas too: any of them can tell of a failover.
    is_cluster: bool

    @classmethod
    def read(cls, cluster_slots: Any, asked: Node) -> Topology:
        """From the reply to CLUSTER SLOTS, which a lone Redis refuses."""
        owners, nodes = [asked] * SLOTS, {asked: None}
        if isinstance(cluster_slots, ReplyError):
            return cls(owners, [asked], False)
        for first, last, *servers in cluster_slots:
            shard = [Node((host or b"").decode() or asked.host, port) for host, port, *_ in servers]
            owners[first : last + 1] = [shard[0]] * (last + 1 - first)
            nodes |= dict.fromkeys(shard)
        return cls(owners, list(nodes), True)


class Redirection(NamedTuple):
    slot: int
    node: Node
    lasting: bool  # MOVED. An ASK holds for one command, which must follow ASKING.

    @classmethod
    def read(cls, error: ReplyError, asked: Node) -> Redirection | None:
        match str(error).split():
            case [("MOVED" | "ASK") as kind, slot, endpoint]:
                host, _, port = endpoint.rpartition(":")
                return cls(int(slot), Node(host or asked.host, int(port)), kind == "MOVED")
        return None
