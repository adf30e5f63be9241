package bench;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.*;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;

/** Keep-alive connections from a pool that never makes a sender wait. */
final class Http {
  private final CloseableHttpClient client = HttpClients.createMinimal(PoolingHttpClientConnectionManagerBuilder.create()
      .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.LAX).setMaxConnPerRoute(10_000)
      .setDefaultConnectionConfig(ConnectionConfig.custom().setConnectTimeout(4, TimeUnit.SECONDS)
          .setSocketTimeout(4, TimeUnit.SECONDS).setValidateAfterInactivity(1, TimeUnit.SECONDS).build())
      .build());

  /** Returns the status code, or 0 if there was no reply. */
  int post(Callback callback) {
    var request = new HttpPost(callback.url());
    request.setEntity(new StringEntity(callback.body().toString(), ContentType.APPLICATION_JSON));
    try {
      return client.execute(request, response -> response.getCode());
    } catch (IOException e) {
      return 0;
    }
  }
}
