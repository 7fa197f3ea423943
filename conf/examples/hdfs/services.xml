<?xml version="1.0"?>
<!-- The services of a highly available HDFS, to include in a lab's <cluster>. The NameNodes run on nn1 and
     nn2; ZooKeeper, the JournalNodes and the DataNodes on n1, n2 and n3. `./dev setup hdfs` installs the jars. -->
<configuration>
  <property name="start.timeout" value="5m"/>
  <property name="var.replication" value="3"/>

  <!-- Twenty JVMs share one machine, so each has one compiler and one collector thread. -->
  <property name="var.java" value="java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -Xss512k"/>
  <property name="var.cache" value="$${FAILOVER_CACHE:-$${XDG_CACHE_HOME:-$HOME/.cache}/failover}"/>

  <!-- usage: ./run PRODUCT HEAP CLASS [ARGUMENT...]. With AGAIN set, it starts a server that aborts again. -->
  <property><name>var.run</name><value><![CDATA[#!/bin/sh
    jars="${var.cache}/$1/lib" heap=$2 class=org.apache.hadoop.$3
    [ -n "$(ls "$jars")" ] || exit 127
    shift 3
    for package in java.io java.nio sun.nio.ch java.lang java.lang.reflect jdk.internal.ref jdk.internal.misc \
        java.util java.util.concurrent java.net sun.net.dns sun.net.util; do
      options="$options --add-opens java.base/$package=ALL-UNNAMED"
    done
    until ${var.java} $options -Xms32m -Xmx$heap -Djava.io.tmpdir="$PWD" -cp "conf:$jars/*" \
      -Dio.netty.eventLoopThreads=16 \
      -Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true $class "$@"; do
      [ -n "$AGAIN" ] || exit 1
      sleep 1
    done
  ]]></value></property>

  <property><name>var.log4j</name><value>
    log4j.rootLogger=INFO,console
    log4j.appender.console=org.apache.log4j.ConsoleAppender
    log4j.appender.console.layout=org.apache.log4j.PatternLayout
    log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{1}: %m%n
    log4j.logger.org.apache.zookeeper=WARN
    log4j.logger.http.requests=WARN
    log4j.logger.org.apache.hadoop.hbase.util.ServerCommandLine=WARN
    log4j.logger.datanode.webhdfs=WARN
    log4j.logger.BlockStateChange=WARN
    log4j.logger.org.apache.hadoop.hdfs.StateChange=WARN
    log4j.logger.org.apache.hadoop.hdfs.server.namenode.FSNamesystem.audit=WARN
    log4j.logger.org.apache.hadoop.hdfs.server.datanode=WARN
  </value></property>

  <!-- The time-outs are cut from minutes to seconds. -->
  <property><name>var.hadoop.site</name><value><![CDATA[
    <configuration>
      <property name="fs.defaultFS" value="hdfs://lab"/>
      <property name="hadoop.tmp.dir" value="${service.dir}/data"/>
      <property name="dfs.journalnode.edits.dir" value="${service.dir}/data"/>
      <property name="dfs.replication" value="${var.replication}"/>
      <property name="dfs.blocksize" value="8m"/>
      <property name="dfs.namenode.resource.du.reserved" value="0"/>
      <property name="dfs.datanode.round-robin-volume-choosing-policy.additional-available-space" value="0"/>

      <property name="dfs.nameservices" value="lab"/>
      <property name="dfs.ha.namenodes.lab" value="nn1,nn2"/>
      <property name="dfs.namenode.rpc-address.lab.nn1" value="nn1:8020"/>
      <property name="dfs.namenode.rpc-address.lab.nn2" value="nn2:8020"/>
      <property name="dfs.namenode.http-address.lab.nn1" value="nn1:9870"/>
      <property name="dfs.namenode.http-address.lab.nn2" value="nn2:9870"/>
      <property name="dfs.namenode.shared.edits.dir" value="qjournal://n1:8485;n2:8485;n3:8485/lab"/>
      <property name="dfs.client.failover.proxy.provider.lab"
                value="org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"/>
      <property name="dfs.ha.automatic-failover.enabled" value="true"/>
      <property name="dfs.ha.fencing.methods" value="shell(/bin/true)"/>
      <property name="ha.zookeeper.quorum" value="n1,n2,n3"/>
      <property name="dfs.client.block.write.replace-datanode-on-failure.policy" value="NEVER"/>

      <property name="ha.zookeeper.session-timeout.ms" value="6000"/>
      <property name="ha.health-monitor.rpc-timeout.ms" value="8000"/>
      <property name="ha.failover-controller.graceful-fence.rpc-timeout.ms" value="2000"/>
      <property name="ha.failover-controller.graceful-fence.connection.retries" value="0"/>
      <property name="dfs.ha.tail-edits.period" value="2"/>
      <property name="dfs.ha.log-roll.period" value="5"/>
      <property name="dfs.blockreport.intervalMsec" value="10000"/>
      <property name="dfs.namenode.reconstruction.pending.timeout-sec" value="5"/>
      <property name="dfs.heartbeat.interval" value="1"/>
      <property name="dfs.namenode.heartbeat.recheck-interval" value="2000"/>
      <property name="dfs.namenode.stale.datanode.interval" value="4000"/>
      <property name="dfs.namenode.avoid.read.stale.datanode" value="true"/>
      <property name="dfs.namenode.avoid.write.stale.datanode" value="true"/>
      <property name="dfs.namenode.redundancy.considerLoad" value="false"/>
      <property name="dfs.namenode.replication.work.multiplier.per.iteration" value="50"/>
      <property name="dfs.namenode.replication.max-streams" value="50"/>
      <property name="dfs.namenode.replication.max-streams-hard-limit" value="100"/>
      <property name="dfs.namenode.safemode.extension" value="0"/>
      <property name="dfs.client.socket-timeout" value="5000"/>
      <property name="dfs.client.failover.sleep.max.millis" value="1000"/>
      <property name="dfs.client.failover.max.attempts" value="60"/>
      <property name="dfs.client.block.write.locateFollowingBlock.initial.delay.ms" value="20"/>
      <property name="dfs.client.block.write.locateFollowingBlock.retries" value="10"/>
      <property name="dfs.client.write.exclude.nodes.cache.expiry.interval.millis" value="5000"/>
      <property name="ipc.client.connect.timeout" value="2000"/>
      <property name="ipc.client.connect.max.retries.on.timeouts" value="1"/>
      <property name="ipc.client.rpc-timeout.ms" value="8000"/>
    </configuration>
  ]]></value></property>

  <service name="zookeeper" nodes="n1,n2,n3" port="2181">
    <file path="data/myid" nodes="n1">1</file>
    <file path="data/myid" nodes="n2">2</file>
    <file path="data/myid" nodes="n3">3</file>
    <file path="zoo.cfg">
      dataDir=${service.dir}/data
      clientPort=2181
      tickTime=1000
      initLimit=20
      syncLimit=4
      maxSessionTimeout=60000
      preAllocSize=1024
      admin.enableServer=false
      server.1=n1:2888:3888
      server.2=n2:2888:3888
      server.3=n3:2888:3888
    </file>
    <start>
      ${var.java} -Xmx128m -cp /usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar \
        org.apache.zookeeper.server.quorum.QuorumPeerMain zoo.cfg
    </start>
    <!-- The port opens before there is a quorum. Only a server that serves tells its mode. -->
    <ready><![CDATA[
      timeout 5 bash -c 'exec 3<>/dev/tcp/${node.address}/2181 && echo srvr >&3 && grep -q ^Mode: <&3'
    ]]></ready>
  </service>

  <service name="journalnode" nodes="n1,n2,n3" port="8480">
    <file path="run">${var.run}</file>
    <file path="conf/log4j.properties">${var.log4j}</file>
    <file path="conf/hdfs-site.xml">${var.hadoop.site}</file>
    <start>./run hdfs 128m hdfs.qjournal.server.JournalNode</start>
  </service>

  <!-- A NameNode exits when it loses the JournalNodes, and so does a controller that loses ZooKeeper. -->
  <service name="namenode" nodes="nn1,nn2" port="9870" needs="journalnode" ordered="true">
    <file path="run">${var.run}</file>
    <file path="conf/log4j.properties">${var.log4j}</file>
    <file path="conf/hdfs-site.xml">${var.hadoop.site}</file>
    <file path="conf/hadoop-metrics2.properties">*.period=1</file>
    <init nodes="nn1">./run hdfs 256m hdfs.server.namenode.NameNode -format -nonInteractive</init>
    <init nodes="nn2">./run hdfs 256m hdfs.server.namenode.NameNode -bootstrapStandby -nonInteractive</init>
    <start>AGAIN=yes ./run hdfs 384m hdfs.server.namenode.NameNode</start>
  </service>

  <service name="zkfc" nodes="nn1,nn2" port="8019" needs="zookeeper,namenode" ordered="true">
    <file path="run">${var.run}</file>
    <file path="conf/log4j.properties">${var.log4j}</file>
    <file path="conf/hdfs-site.xml">${var.hadoop.site}</file>
    <init nodes="nn1">./run hdfs 96m hdfs.tools.DFSZKFailoverController -formatZK -nonInteractive</init>
    <start>AGAIN=yes ./run hdfs 96m hdfs.tools.DFSZKFailoverController</start>
  </service>

  <service name="datanode" nodes="n1,n2,n3" port="9864" needs="namenode">
    <file path="run">${var.run}</file>
    <file path="conf/log4j.properties">${var.log4j}</file>
    <file path="conf/hdfs-site.xml">${var.hadoop.site}</file>
    <start>./run hdfs 256m hdfs.server.datanode.DataNode</start>
  </service>
</configuration>
