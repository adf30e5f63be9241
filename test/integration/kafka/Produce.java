import java.util.Map;
import java.util.HashMap;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** What Java's producer writes, for producers.test.ts. Takes the brokers, the topic and a receiver's origin. */
public class Produce {
  static String brokers, topic, origin;

  public static void main(String[] args) throws Exception {
    brokers = args[0];
    topic = args[1];
    origin = args[2];

    for (String codec : new String[] {"gzip", "snappy", "lz4", "zstd"}) {
      try (var producer = producer(Map.of("compression.type", codec, "linger.ms", 5000, "batch.size", 900_000))) {
        // One batch, long enough for several of each codec's blocks.
        for (int n = 0; n < 5; n++) producer.send(request(codec + "-" + n, codec, ("\u652f\u4ed8 " + n).repeat(10_000)));
      }
    }

    try (var first = producer(Map.of("transactional.id", topic + "-1"));
        var second = producer(Map.of("transactional.id", topic + "-2", "compression.type", "lz4"))) {
      first.initTransactions();
      second.initTransactions();
      first.beginTransaction();
      first.send(request("aborted-1", "transactions", "never")).get();
      second.beginTransaction();
      second.send(request("aborted-2", "transactions", "never")).get();
      second.abortTransaction();
      second.beginTransaction();
      second.send(request("committed-1", "transactions", "paid")).get();
      first.abortTransaction();
      second.commitTransaction();
      first.beginTransaction();
      first.send(request("committed-2", "transactions", "paid"));
      first.commitTransaction();
      second.beginTransaction();
      second.send(request("aborted-3", "transactions", "never")).get();
      second.abortTransaction();
    }

    try (var producer = producer(Map.of())) {
      byte[] key = {0, (byte) 0xff, (byte) 0xfe};
      for (byte[] value : new byte[][] {request("odd", "odd", "paid").value(), "{broken".getBytes(), null}) {
        var record = new ProducerRecord<>(topic, key, value);
        record.headers().add("hop", "a".getBytes()).add("hop", "b".getBytes()).add("origin", null);
        producer.send(record);
      }
    }
  }

  static ProducerRecord<byte[], byte[]> request(String id, String path, String body) throws Exception {
    String json = "{\"id\":\"%s\",\"url\":\"%s/%s\",\"body\":\"%s\"}".formatted(id, origin, path, body);
    return new ProducerRecord<>(topic, path.getBytes(), json.getBytes("UTF-8"));
  }

  static KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
    var settings = new HashMap<String, Object>(more);
    settings.put("bootstrap.servers", brokers);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }
}
