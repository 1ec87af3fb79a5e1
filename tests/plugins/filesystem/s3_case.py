"""A test with a folder of its own on S3, which faro reaches through a proxy."""

import random
import threading
from collections import Counter

from s3_server import BUCKET, Proxy, Reply, Request, ask, keys, put, refusal
from store_case import StoreCase

S3A = "spark.hadoop.fs.s3a."


class S3Case(StoreCase):
    def setUp(self) -> None:
        super().setUp()
        self.top = f"{self.folder.name}/"
        self.proxy = Proxy()
        self.addCleanup(self.proxy.close)
        self.variables["AWS_ENDPOINT_URL"] = self.proxy.url
        self.conf[S3A + "retry.interval"] = "1ms"
        self.conf[S3A + "connection.timeout"] = "10min"

    def url(self, name: str) -> str:
        return f"s3://{BUCKET}/{self.top}{name}"

    def put(self, objects: dict[str, bytes]) -> None:
        put({self.top + name: content for name, content in objects.items()})

    def names(self, folder: str) -> list[str]:
        return [key.removeprefix(f"{self.top}{folder}/") for key in keys(f"{self.top}{folder}/")]

    def lines(self, folder: str) -> list[str]:
        """Of a complete output."""
        names = self.names(folder)
        self.assertIn("_SUCCESS", names)
        bodies = [ask("GET", f"{self.top}{folder}/{name}").body for name in names]
        return b"".join(bodies).decode().splitlines()

    def inject_faults(self, rate: float) -> Counter[str]:
        """Spoils that part of the requests. Returns the count of each fault, which goes on."""
        faults: Counter[str] = Counter()
        dice = random.Random(1)
        lock = threading.Lock()

        def answer(request: Request) -> Reply | None:
            with lock:
                fault = dice.choice(["503", "500", "no reply", "cut", "short", "empty"])
                if dice.random() >= rate:
                    fault = ""
                faults[fault] += 1
            if fault in ("503", "500"):
                return refusal(int(fault), "SlowDown" if fault == "503" else "InternalError")
            # The server has done its work, and only the client does not learn of it.
            reply = request.forward()
            if fault == "cut":
                reply.sent = len(reply.body) // 2
            elif fault in ("short", "empty") and reply.status < 300:
                reply.body = reply.body[: len(reply.body) // 2 if fault == "short" else 0]
            return None if fault == "no reply" else reply

        self.proxy.answer = answer
        self.conf[S3A + "retry.limit"] = "30"
        return faults
