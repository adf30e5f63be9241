"""Tells a merchant that an order was paid. Usage: produce.py URL"""

import json
import os
import sys

from confluent_kafka import KafkaException, Producer

producer = Producer(
    {
        "bootstrap.servers": os.environ.get("KAFKA_BROKERS", "localhost:9092"),
        "enable.idempotence": True,
        # This is the partitioner of Java and kafkajs, so a cancel from another language finds this request's partition.
        "partitioner": "murmur2_random",
    }
)

request = {
    # The id comes from the payment, so that the callback is sent once even if the record is produced twice.
    "id": "pay-2002",
    "tenant": "shop-42",
    "reference": "order-2002",
    "type": "payment.succeeded",
    "url": sys.argv[1],
    "body": {"order": 2002, "amount": "10.10"},
}


def report(error, message):
    if error:
        raise KafkaException(error)
    print("Produced", message.key().decode())


producer.produce("callback.requested", key=request["id"], value=json.dumps(request), on_delivery=report)
producer.flush()
