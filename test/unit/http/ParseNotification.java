import com.wechat.pay.java.core.exception.ValidationException;
import com.wechat.pay.java.core.notification.NotificationParser;
import com.wechat.pay.java.core.notification.RSAPublicKeyNotificationConfig;
import com.wechat.pay.java.core.notification.RequestParam;
import com.wechat.pay.java.service.payments.model.Transaction;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/**
 * Reads notifications as a merchant does with WeChat Pay's SDK, and prints each one's order number or "refused".
 * The arguments are the public key in base64, its id and the API v3 key, and then one for each notification: its
 * timestamp, nonce, serial, signature, signature type and body in base64, with commas between them.
 */
public class ParseNotification {
  public static void main(String[] args) {
    var config =
        new RSAPublicKeyNotificationConfig.Builder().publicKey(decode(args[0])).publicKeyId(args[1]).apiV3Key(args[2]);
    var parser = new NotificationParser(config.build());
    for (int index = 3; index < args.length; index++) {
      String[] parts = args[index].split(",");
      var request =
          new RequestParam.Builder()
              .timestamp(parts[0])
              .nonce(parts[1])
              .serialNumber(parts[2])
              .signature(parts[3])
              .signType(parts[4])
              .body(decode(parts[5]));
      try {
        System.out.println("result: " + parser.parse(request.build(), Transaction.class).getOutTradeNo());
      } catch (ValidationException refused) {
        System.out.println("result: refused");
      }
    }
  }

  private static String decode(String base64) {
    return new String(Base64.getDecoder().decode(base64), StandardCharsets.UTF_8);
  }
}
