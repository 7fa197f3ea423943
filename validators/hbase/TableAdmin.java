import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.KerberosUtil;
import org.apache.hbase.thirdparty.com.google.gson.Gson;

/**
 * Operations on the test's own table. Arguments: the table, its number of slices, ZooKeeper's
 * quorum, a keytab and its principal; the last three may be "". Each line of input is a request,
 * answered by a line of evidence; that has a "reason" if the effect was not seen. It has one thread.
 */
public final class TableAdmin {
  private static final byte[] DATA_FAMILY = Bytes.toBytes("d");
  private static final byte[] EXTRA_FAMILY = Bytes.toBytes("extra");
  private static final Pattern ANY = Pattern.compile(".*");

  private static final class Request {
    String operation;
    long deadline;
    List<String> hosts;
    List<String> choices;
  }

  private final Admin admin;
  private final TableName table;
  private final int slices;
  private final String snapshot;
  private Request request;
  private Map<String, Object> evidence;

  private TableAdmin(Admin admin, TableName table, int slices) {
    this.admin = admin;
    this.table = table;
    this.slices = slices;
    this.snapshot = table.getQualifierAsString() + "-snapshot";
  }

  /** Serves requests until its input ends. */
  public static void main(String[] arguments) throws Exception {
    final PrintStream answers = System.out;
    System.setOut(System.err);
    Configuration settings = HBaseConfiguration.create();
    if (!arguments[2].isEmpty()) {
      settings.set("hbase.zookeeper.quorum", arguments[2]);
    }
    // Java does not read this variable by itself.
    if (System.getenv("KRB5_CONFIG") != null) {
      System.setProperty("java.security.krb5.conf", System.getenv("KRB5_CONFIG").split(":")[0]);
    }
    UserGroupInformation.setConfiguration(settings);
    if (!arguments[3].isEmpty()) {
      settings.set("hbase.client.keytab.file", arguments[3]);
      settings.set("hbase.client.keytab.principal",
          arguments[4].isEmpty() ? KerberosUtil.getPrincipalNames(arguments[3], ANY)[0] : arguments[4]);
    }
    TableAdmin self = new TableAdmin(ConnectionFactory.createConnection(settings).getAdmin(),
        TableName.valueOf(arguments[0]), Integer.parseInt(arguments[1]));
    Gson gson = new Gson();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      answers.println(gson.toJson(self.answer(gson.fromJson(line, Request.class))));
    }
    // The campaign has died, perhaps before it could heal.
    for (String undo : List.of("drop-snapshot", "drop-family")) {
      Request request = new Request();
      request.operation = undo;
      self.answer(request);
    }
    System.exit(0);
  }

  private Map<String, Object> answer(Request next) {
    request = next;
    evidence = new LinkedHashMap<>();
    try {
      if (!"failover".equals(admin.getDescriptor(table).getValue("MADE_BY"))) {
        throw new IOException("failover did not make table " + table);
      }
      evidence.put("regions_before", placement());
      perform();
      evidence.put("regions_after", placement());
    } catch (Exception error) {
      error.printStackTrace();
      evidence.put("reason", error.toString().lines().findFirst().orElse(""));
    }
    return evidence;
  }

  private void perform() throws Exception {
    switch (request.operation) {
      case "spread": spread(); break;
      case "move": moveOne(); break;
      case "unbalance": redeal(List.of(target())); break;
      case "balance": redeal(servers()); break;
      case "flush": flush(); break;
      case "compact": compact(); break;
      case "split": split(); break;
      case "merge": merge(); break;
      case "snapshot": setSnapshot(false); setSnapshot(true); break;
      case "drop-snapshot": setSnapshot(false); break;
      case "add-family": setExtraFamily(false); setExtraFamily(true); break;
      case "drop-family": setExtraFamily(false); break;
      case "encoding": alter(ColumnFamilyDescriptorBuilder.DATA_BLOCK_ENCODING); break;
      case "compression": alter(ColumnFamilyDescriptorBuilder.COMPRESSION); break;
      case "bloom": alter(ColumnFamilyDescriptorBuilder.BLOOMFILTER); break;
      case "versions": alter("VERSIONS"); break;
      default: throw new IllegalArgumentException(request.operation);
    }
  }

  /** HBase refuses much for a while, such as to split a region that was just split; so errors are waited out. */
  private void await(String what, Callable<Boolean> condition) throws Exception {
    String cause = "";
    do {
      try {
        if (condition.call()) {
          return;
        }
      } catch (Exception error) {
        cause = ": " + error.getMessage();
      }
      Thread.sleep(250);
    } while (System.currentTimeMillis() < request.deadline);
    throw new IOException("waited in vain for " + what + cause);
  }

  private List<HRegionLocation> regions() throws IOException {
    try (RegionLocator locator = admin.getConnection().getRegionLocator(table)) {
      List<HRegionLocation> all = new ArrayList<>(locator.getAllRegionLocations());
      all.removeIf(one -> one.getRegion().isSplit());
      all.sort(Comparator.comparingInt(one -> firstSlice(one.getRegion())));
      return all;
    }
  }

  private static int firstSlice(RegionInfo region) {
    return region.getStartKey().length == 0 ? 0 : region.getStartKey()[0] - '0';
  }

  private int width(RegionInfo region) {
    return (region.getEndKey().length == 0 ? slices : region.getEndKey()[0] - '0') - firstSlice(region);
  }

  /** Such as "0-3": "host". */
  private Map<String, String> placement() throws IOException {
    Map<String, String> hosts = new TreeMap<>();
    for (HRegionLocation one : regions()) {
      int first = firstSlice(one.getRegion());
      hosts.put(first + "-" + (first + width(one.getRegion()) - 1),
          one.getServerName() == null ? "" : one.getHostname());
    }
    return hosts;
  }

  private List<ServerName> servers() throws IOException {
    List<ServerName> all = new ArrayList<>(admin.getRegionServers());
    all.sort(null);
    return all;
  }

  private ServerName target() throws IOException {
    for (ServerName server : servers()) {
      String host = server.getHostname();
      if (request.hosts.contains(host) || request.hosts.contains(host.split("\\.")[0])
          || request.hosts.contains(InetAddress.getByName(host).getHostAddress())) {
        return server;
      }
    }
    throw new IOException("no RegionServer runs on " + request.hosts.get(0));
  }

  /** Also removes what an earlier campaign may have left. */
  private void spread() throws Exception {
    setSnapshot(false);
    setExtraFamily(false);
    while (regions().size() < slices / 2) {
      split();
    }
    deal(servers());
  }

  private void move(RegionInfo region, ServerName server) throws Exception {
    await("a region to open on " + server, () -> {
      if (!admin.getRegions(server).contains(region)) {
        admin.move(region.getEncodedNameAsBytes(), server);
      }
      return admin.getRegions(server).contains(region);
    });
  }

  private void moveOne() throws Exception {
    ServerName target = target();
    List<HRegionLocation> regions = regions();
    for (HRegionLocation one : regions) {
      if (!target.equals(one.getServerName())) {
        move(one.getRegion(), target);
        return;
      }
    }
    moveAway(regions.get(0));
  }

  private void moveAway(HRegionLocation one) throws Exception {
    move(one.getRegion(), servers().stream().filter(server -> !server.equals(one.getServerName())).findFirst()
        .orElseThrow(() -> new IOException("there is no other RegionServer")));
  }

  /** If every region is in its place already, one leaves and comes back, so that something was tested. */
  private void redeal(List<ServerName> servers) throws Exception {
    Map<String, String> before = placement();
    deal(servers);
    if (placement().equals(before)) {
      moveAway(regions().get(0));
      evidence.put("regions_meanwhile", placement());
      deal(servers);
    }
  }

  private void deal(List<ServerName> servers) throws Exception {
    int turn = 0;
    for (HRegionLocation one : regions()) {
      move(one.getRegion(), servers.get(turn++ % servers.size()));
    }
  }

  private long total(ToLongFunction<RegionMetrics> figure) throws IOException {
    long sum = 0;
    for (ServerName server : servers()) {
      sum += admin.getRegionMetrics(server, table).stream().mapToLong(figure).sum();
    }
    return sum;
  }

  private void flush() throws Exception {
    long before = total(RegionMetrics::getCompletedSequenceId);
    await("a flush to write something", () -> {
      admin.flush(table);
      long edits = total(RegionMetrics::getCompletedSequenceId) - before;
      evidence.put("flushed_sequence_ids", edits);
      return edits > 0;
    });
  }

  private void compact() throws Exception {
    flush();
    evidence.put("store_files_before", total(RegionMetrics::getStoreFileCount));
    long before = total(RegionMetrics::getLastMajorCompactionTimestamp);
    admin.majorCompact(table);
    await("the compaction", () -> total(RegionMetrics::getLastMajorCompactionTimestamp) != before
        && admin.getCompactionState(table) == CompactionState.NONE);
    evidence.put("store_files_after", total(RegionMetrics::getStoreFileCount));
  }

  private void split() throws Exception {
    if (regions().size() == slices) {
      merge();
    }
    int count = regions().size();
    RegionInfo widest = regions().stream().map(HRegionLocation::getRegion)
        .max(Comparator.comparingInt(this::width)).orElseThrow();
    byte[] middle = Bytes.toBytes(Integer.toString(firstSlice(widest) + width(widest) / 2));
    await("the split", () -> {
      if (regions().size() == count) {
        admin.splitRegionAsync(widest.getRegionName(), middle).get();
      }
      return regions().size() > count;
    });
  }

  private void merge() throws Exception {
    if (regions().size() == 1) {
      split();
    }
    List<HRegionLocation> regions = regions();
    int first = 0;
    for (int other = 1; other + 1 < regions.size(); ++other) {
      first = width(regions.get(other).getRegion()) < width(regions.get(first).getRegion()) ? other : first;
    }
    byte[][] pair = {regions.get(first).getRegion().getEncodedNameAsBytes(),
        regions.get(first + 1).getRegion().getEncodedNameAsBytes()};
    await("the merge", () -> {
      if (regions().size() == regions.size()) {
        admin.mergeRegionsAsync(pair, false).get();
      }
      return regions().size() < regions.size();
    });
  }

  private boolean hasSnapshot() throws IOException {
    return admin.listSnapshots().stream()
        .anyMatch(one -> one.getName().equals(snapshot) && one.getTableName().equals(table));
  }

  private void setSnapshot(boolean wanted) throws Exception {
    await("snapshot " + snapshot, () -> {
      if (hasSnapshot() != wanted) {
        if (wanted) {
          admin.snapshot(snapshot, table);
        } else {
          admin.deleteSnapshot(snapshot);
        }
      }
      return hasSnapshot() == wanted;
    });
    evidence.put("snapshots", wanted ? List.of(snapshot) : List.of());
  }

  private void setExtraFamily(boolean wanted) throws Exception {
    await("the column family", () -> {
      if (admin.getDescriptor(table).hasColumnFamily(EXTRA_FAMILY) != wanted) {
        if (wanted) {
          admin.addColumnFamily(table, ColumnFamilyDescriptorBuilder.of(EXTRA_FAMILY));
        } else {
          admin.deleteColumnFamily(table, EXTRA_FAMILY);
        }
      }
      return admin.getDescriptor(table).hasColumnFamily(EXTRA_FAMILY) == wanted;
    });
    evidence.put("families", admin.getDescriptor(table).getColumnFamilyNames().stream()
        .map(Bytes::toString).toArray());
  }

  private ColumnFamilyDescriptor dataFamily() throws IOException {
    return admin.getDescriptor(table).getColumnFamily(DATA_FAMILY);
  }

  private String attribute(String name) throws IOException {
    byte[] set = dataFamily().getValue(Bytes.toBytes(name));
    return set == null ? ColumnFamilyDescriptorBuilder.getDefaultValues().get(name) : Bytes.toString(set);
  }

  private void alter(String name) throws Exception {
    String before = attribute(name);
    String wanted = request.choices.get((request.choices.indexOf(before) + 1) % request.choices.size());
    if (wanted.equals(before)) {
      throw new IOException(name + " is " + wanted + " already");
    }
    admin.modifyColumnFamily(table,
        ColumnFamilyDescriptorBuilder.newBuilder(dataFamily()).setValue(name, wanted).build());
    await(name + " to change", () -> attribute(name).equals(wanted));
    evidence.put(name, Map.of("before", before, "after", wanted));
  }
}
