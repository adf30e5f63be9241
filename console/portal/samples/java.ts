import {
  ANSWER_NOTE,
  HANDLE_NOTE,
  program,
  RAW_BODY_NOTE,
  type Recipe,
  TOLERANCE_NOTE,
  type Verification,
} from './recipe.js';

const HEADER = `  static String header(Headers headers, String name) {
    return Objects.requireNonNullElse(headers.getFirst(name), "");
  }`;

const IS_RECENT = `  // ${TOLERANCE_NOTE}
  static boolean isRecent(String timestamp) {
    return timestamp.matches("\\\\d{1,12}") && Math.abs(System.currentTimeMillis() / 1000 - Long.parseLong(timestamp)) <= 300;
  }`;

const HMAC = `  static byte[] hmac(byte[] key, String prefix, byte[] body) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    mac.update(prefix.getBytes(UTF_8));
    return mac.doFinal(body);
  }

  static boolean isSame(String given, String expected) {
    return MessageDigest.isEqual(given.getBytes(UTF_8), expected.getBytes(UTF_8));
  }`;

const HMAC_IMPORTS = ['javax.crypto.Mac', 'javax.crypto.spec.SecretKeySpec'];
const KEY_IMPORTS = ['java.security.spec.X509EncodedKeySpec'];

const isSignedWith = (key: string, lines: string): string =>
  `  static boolean isSignedWith(String ${key}, Headers headers, byte[] body) throws GeneralSecurityException {\n${lines}\n  }`;

const VERIFIERS: Record<Verification, { imports: string[]; methods: string[] }> = {
  'standard-hmac': {
    imports: HMAC_IMPORTS,
    methods: [
      isSignedWith(
        'secret',
        `    String timestamp = header(headers, "webhook-timestamp");
    byte[] key = Base64.getDecoder().decode(secret.replace("whsec_", ""));
    byte[] mac = hmac(key, header(headers, "webhook-id") + "." + timestamp + ".", body);
    String expected = "v1," + Base64.getEncoder().encodeToString(mac);
    String[] signatures = header(headers, "webhook-signature").split(" ");
    return isRecent(timestamp) && Arrays.stream(signatures).anyMatch(given -> isSame(given, expected));`,
      ),
      HMAC,
      IS_RECENT,
    ],
  },
  'standard-ed25519': {
    imports: KEY_IMPORTS,
    methods: [
      isSignedWith(
        'publicKey',
        `    String timestamp = header(headers, "webhook-timestamp");
    // This prefix turns the bare key into the X.509 form that Java reads.
    byte[] encoded = Base64.getDecoder().decode(publicKey.replace("whpk_", "MCowBQYDK2VwAyEA"));
    PublicKey key = KeyFactory.getInstance("Ed25519").generatePublic(new X509EncodedKeySpec(encoded));
    for (String given : header(headers, "webhook-signature").split(" ")) {
      if (!given.startsWith("v1a,")) continue;
      Signature verifier = Signature.getInstance("Ed25519");
      verifier.initVerify(key);
      verifier.update((header(headers, "webhook-id") + "." + timestamp + ".").getBytes(UTF_8));
      verifier.update(body);
      if (verifier.verify(Base64.getDecoder().decode(given.substring(4)))) return isRecent(timestamp);
    }
    return false;`,
      ),
      IS_RECENT,
    ],
  },
  stripe: {
    imports: HMAC_IMPORTS,
    methods: [
      isSignedWith(
        'secret',
        `    String[] parts = header(headers, "stripe-signature").split(",");
    String timestamp = parts[0].replace("t=", "");
    String expected = "v1=" + HexFormat.of().formatHex(hmac(secret.getBytes(UTF_8), timestamp + ".", body));
    return isRecent(timestamp) && Arrays.stream(parts).anyMatch(given -> isSame(given, expected));`,
      ),
      HMAC,
      IS_RECENT,
    ],
  },
  github: {
    imports: HMAC_IMPORTS,
    methods: [
      isSignedWith(
        'secret',
        `    String expected = "sha256=" + HexFormat.of().formatHex(hmac(secret.getBytes(UTF_8), "", body));
    return isSame(header(headers, "x-hub-signature-256"), expected);`,
      ),
      HMAC,
    ],
  },
  'wechatpay-v3': {
    imports: KEY_IMPORTS,
    methods: [
      isSignedWith(
        'publicKey',
        `    String timestamp = header(headers, "Wechatpay-Timestamp");
    byte[] encoded = Base64.getMimeDecoder().decode(publicKey.replaceAll("-----[A-Z ]+-----", ""));
    Signature verifier = Signature.getInstance("SHA256withRSA");
    verifier.initVerify(KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(encoded)));
    verifier.update((timestamp + "\\n" + header(headers, "Wechatpay-Nonce") + "\\n").getBytes(UTF_8));
    verifier.update(body);
    verifier.update((byte) '\\n');
    return isRecent(timestamp) && verifier.verify(Base64.getDecoder().decode(header(headers, "Wechatpay-Signature")));`,
      ),
      IS_RECENT,
    ],
  },
};

const CHECK = `
    // ${RAW_BODY_NOTE}
    if (!isSigned(exchange.getRequestHeaders(), body)) {
      answer(exchange, 401, "text/plain", "bad signature");
      return;
    }`;

const isSigned = (keysNote: string): string => `  static boolean isSigned(Headers headers, byte[] body) {
    // ${keysNote}
    for (String key : System.getenv().getOrDefault("WEBHOOK_KEYS", "").split(",")) {
      try {
        if (!key.isBlank() && isSignedWith(key.strip(), headers, body)) return true;
      } catch (GeneralSecurityException | IllegalArgumentException error) {
        System.err.println("A key or a signature can't be read: " + error);
      }
    }
    return false;
  }`;

/** Java 17 reads its source in the machine's charset, so the literal keeps to ASCII. */
const literal = (text: string): string =>
  JSON.stringify(text).replaceAll(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function javaSample({ verification, keysNote, answer }: Recipe): string {
  const verifier = verification && VERIFIERS[verification];
  const imports = ['com.sun.net.httpserver.*', 'java.io.IOException', 'java.net.InetSocketAddress'];
  if (verifier) imports.push('java.security.*', 'java.util.*', ...verifier.imports);
  return `${program(
    '// Run with Java 17 or later: java Receiver.java\nimport static java.nio.charset.StandardCharsets.UTF_8;',
    imports
      .sort()
      .map((name) => `import ${name};`)
      .join('\n'),
    `public class Receiver {
  public static void main(String[] args) throws IOException {
    String host = System.getenv().getOrDefault("BIND_ADDRESS", "127.0.0.1");
    int port = Integer.parseInt(System.getenv().getOrDefault("PORT", "3000"));
    HttpServer server = HttpServer.create(new InetSocketAddress(host, port), 0);
    server.createContext("/", Receiver::receive);
    server.start();
  }

  static void receive(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();${verifier ? CHECK : ''}

    // ${HANDLE_NOTE}
    System.out.println("received " + exchange.getRequestHeaders().getFirst("webhook-id") + " " + body.length);

    // ${ANSWER_NOTE}
    answer(exchange, ${answer.status}, "${answer.contentType}", ${literal(answer.body)});
  }`,
    ...(verifier ? [isSigned(keysNote), ...verifier.methods, HEADER] : []),
    `  static void answer(HttpExchange exchange, int status, String contentType, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    exchange.getResponseHeaders().set("content-type", contentType);
    exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
    if (bytes.length > 0) exchange.getResponseBody().write(bytes);
    exchange.close();
  }`,
  )}}\n`;
}
