import java.io.*;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/**
 * Apache Kafka's own clients, driven by a test. The arguments are the topic and the client's properties. Each line of
 * input is a command with tab-separated fields, and gets one line of output. Bytes are in hex, and "-" is null.
 */
public class JavaClient {
  static final Properties common = new Properties();
  static final Map<String, KafkaProducer<byte[], byte[]>> producers = new HashMap<>();
  static final List<java.util.concurrent.Future<RecordMetadata>> sent = new ArrayList<>();
  static String topic;
  static Admin admin;

  public static void main(String[] args) throws Exception {
    topic = args[0];
    common.load(new StringReader(args[1]));
    admin = Admin.create(common);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) System.out.println(run(line.split("\t", -1)));
    Runtime.getRuntime().halt(0);
  }

  static String run(String[] field) throws Exception {
    var producer = producers.get(field[1]);
    switch (field[0]) {
      case "open" -> {
        var properties = new Properties();
        properties.putAll(common);
        properties.load(new StringReader(String.join("\n", Arrays.copyOfRange(field, 2, field.length))));
        producer = new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
        if (properties.containsKey("transactional.id")) producer.initTransactions();
        producers.put(field[1], producer);
      }
      case "send" -> {
        var partition = field[2].equals("-") ? null : Integer.valueOf(field[2]);
        var time = field[3].equals("-") ? null : Long.valueOf(field[3]);
        for (int at = 5; at < field.length; at++) {
          sent.add(producer.send(new ProducerRecord<>(topic, partition, time, bytes(field[4]), bytes(field[at]))));
        }
        producer.flush();
        while (!sent.isEmpty()) sent.remove(0).get();
      }
      case "begin" -> producer.beginTransaction();
      case "commit" -> producer.commitTransaction();
      case "abort" -> producer.abortTransaction();
      case "grow" -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(Integer.parseInt(field[1])))).all().get();
      case "remake" -> {
        admin.deleteTopics(List.of(topic)).all().get();
        var made = new NewTopic(topic, Integer.parseInt(field[1]), (short) 1).configs(Map.of("max.message.bytes", "8000000"));
        admin.createTopics(List.of(made)).all().get();
      }
      case "rewind" -> admin.deleteConsumerGroups(List.of(field[1])).all().get();
      case "read" -> {
        return read(field[1]);
      }
      default -> throw new IllegalArgumentException(field[0]);
    }
    return "";
  }

  /** Every record of a topic: its key, the start of its value, and its headers' values, joined by commas. */
  static String read(String name) {
    try (var consumer = new KafkaConsumer<>(common, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      var partitions = consumer.partitionsFor(name).stream().map(each -> new TopicPartition(name, each.partition())).toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      var ends = consumer.endOffsets(partitions);
      var records = new StringJoiner("\t");
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        for (var record : consumer.poll(Duration.ofMillis(100))) {
          var fields = new StringJoiner(",").add(hex(record.key())).add(hex(record.value()));
          for (var header : record.headers()) fields.add(hex(header.value()));
          records.add(fields.toString());
        }
      }
      return records.toString();
    }
  }

  static byte[] bytes(String hex) {
    return hex.equals("-") ? null : HexFormat.of().parseHex(hex);
  }

  static String hex(byte[] bytes) {
    return bytes == null ? "-" : HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 1000));
  }
}
