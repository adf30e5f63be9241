package bench;

import io.confluent.parallelconsumer.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Function;
import com.mongodb.client.model.WriteModel;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.*;
import org.bson.Document;

/**
 * The tuned design: Confluent's parallel consumer, unordered, on virtual threads, with batched MongoDB calls.
 * A retry waits in memory and its offset stays uncommitted, so there are no retry topics.
 */
public final class ParallelBaseline {
  private static final String BROKERS = System.getenv("BROKERS");
  private static final String PREFIX = System.getenv("PREFIX");
  private static final int CONCURRENCY = 2048;

  private final Store store = new Store();
  private final Batcher<String, Store.State> lookups = new Batcher<>(store::find);
  private final Batcher<WriteModel<Document>, Boolean> writes = new Batcher<>(batch -> {
    store.write(batch);
    return Collections.nCopies(batch.size(), true);
  });
  private final Producer<String, String> producer = new KafkaProducer<>(
      Map.of("bootstrap.servers", BROKERS, "acks", "all", "batch.size", 65536), new StringSerializer(), new StringSerializer());
  private final Http http = new Http();

  private void deliver(String value) {
    var callback = Callback.parse(value);
    var state = lookups.call(callback.id());
    if (state.finished()) return;
    var at = new Date();
    int code = http.post(callback);
    writes.call(Store.attempt(callback, state, at, code));
    var status = state.statusAfter(code);
    if (status.equals("pending")) throw new PCRetriableException("status " + code);
    try {
      producer.send(new ProducerRecord<>(PREFIX + ".outcome", callback.id(), callback.outcome(status))).get();
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Turns concurrent single calls into one bulk call, made as soon as the previous one returns. */
  private static final class Batcher<I, O> {
    private record Call<I, O>(I input, CompletableFuture<O> output) {}

    private final BlockingQueue<Call<I, O>> queue = new LinkedBlockingQueue<>();

    Batcher(Function<List<I>, List<O>> bulk) {
      Thread.ofPlatform().daemon().start(() -> {
        while (true) {
          var calls = new ArrayList<Call<I, O>>();
          try {
            calls.add(queue.take());
            queue.drainTo(calls);
            var outputs = bulk.apply(calls.stream().map(Call::input).toList());
            for (int i = 0; i < calls.size(); i++) calls.get(i).output().complete(outputs.get(i));
          } catch (Exception e) {
            calls.forEach(call -> call.output().completeExceptionally(e));
          }
        }
      });
    }

    O call(I input) {
      var call = new Call<I, O>(input, new CompletableFuture<>());
      queue.add(call);
      return call.output().join();
    }
  }

  public static void main(String[] args) throws InterruptedException {
    var consumer = new KafkaConsumer<>(
        Map.of("bootstrap.servers", BROKERS, "group.id", PREFIX, "enable.auto.commit", false,
            "auto.offset.reset", "earliest", "max.poll.records", 2000, "isolation.level", "read_committed"),
        new StringDeserializer(), new StringDeserializer());
    var options = ParallelConsumerOptions.<String, String>builder().consumer(consumer)
        .ordering(ParallelConsumerOptions.ProcessingOrder.UNORDERED)
        .maxConcurrency(CONCURRENCY).messageBufferSize(8 * CONCURRENCY)
        .commitInterval(Duration.ofSeconds(1))
        .retryDelayProvider(r -> Duration.ofSeconds(5 * (long) Math.pow(6, Math.max(0, r.getNumberOfFailedAttempts() - 1))))
        .build();
    var processor = new ParallelEoSStreamProcessor<>(options) {
      @Override
      protected ThreadPoolExecutor setupWorkerPool(int size) {
        return new ThreadPoolExecutor(size, size, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Thread.ofVirtual().factory());
      }
    };
    var baseline = new ParallelBaseline();
    processor.subscribe(List.of(PREFIX + ".requested"));
    processor.poll(context -> baseline.deliver(context.value()));
    // The library ends its control thread without a word.
    while (!processor.isClosedOrFailed()) Thread.sleep(500);
    new IllegalStateException("the parallel consumer stopped", processor.getFailureCause()).printStackTrace();
    System.exit(1);
  }
}
