import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Tells a merchant that an order was paid. Its argument is the merchant's URL. */
public class Produce {
  record Payment(long order, BigDecimal amount) {}

  record Request(String id, String tenant, String reference, String type, String url, Payment body) {}

  public static void main(String[] args) throws Exception {
    // The id comes from the payment, so that producing it twice sends it once. The amount arrives as 10.10.
    var payment = new Payment(2003, new BigDecimal("10.10"));
    var request = new Request("pay-2003", "shop-42", "order-2003", "payment.succeeded", args[0], payment);
    var json = new ObjectMapper().writeValueAsString(request);

    var brokers = System.getenv().getOrDefault("KAFKA_BROKERS", "localhost:9092");
    Map<String, Object> config = Map.of("bootstrap.servers", brokers);
    try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>("callback.requested", request.id(), json)).get();
    }
    System.out.println("Produced " + request.id());
  }
}
