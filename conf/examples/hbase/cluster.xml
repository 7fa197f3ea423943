<?xml version="1.0"?>
<!-- HBase in a lab, on the HDFS example's services: masters on m1 and m2, RegionServers on rs1, rs2 and rs3,
     and the REST gateway on a node that no fault reaches. `./dev setup hbase` installs the jars. -->
<configuration>
  <property name="system" value="hbase"/>
  <property name="hbase.classpath.command" value="echo &quot;${var.cache}/hbase/lib/*&quot;"/>
  <property name="client.timeout" value="2s"/>
  <property name="client.rate" value="15"/>
  <property name="external.rate" value="2"/>
  <property name="action.timeout" value="90s"/>
  <property name="recovery.timeout" value="3m"/>

  <property name="var.session.timeout" value="8000"/>
  <property name="var.regionserver.boot" value="true"/>

  <property><name>var.hbase.site</name><value><![CDATA[
    <property name="hbase.cluster.distributed" value="true"/>
    <property name="hbase.rootdir" value="hdfs://lab/hbase"/>
    <property name="hbase.tmp.dir" value="${service.dir}/data"/>
    <property name="hbase.zookeeper.quorum" value="n1,n2,n3"/>
    <property name="hbase.wal.provider" value="filesystem"/>
    <property name="hbase.regionserver.hlog.blocksize" value="8388608"/>
    <property name="hbase.master.store.region.flush.size" value="4194304"/>
    <property name="hbase.hregion.memstore.mslab.enabled" value="false"/>
    <property name="hbase.regionserver.handler.count" value="10"/>
    <property name="hbase.netty.worker.count" value="2"/>
    <property name="hbase.master.wait.on.regionservers.mintostart" value="2"/>

    <property name="zookeeper.session.timeout" value="${var.session.timeout}"/>
    <property name="hbase.regionserver.msginterval" value="1000"/>
    <property name="hbase.regionserver.metrics.period" value="1000"/>
    <property name="hbase.assignment.rit.chore.interval.msec" value="1000"/>
    <property name="hbase.lease.recovery.first.pause" value="1000"/>
    <property name="hbase.lease.recovery.dfs.timeout" value="10000"/>
    <property name="hbase.hfile.compaction.discharger.interval" value="2000"/>
    <property name="hbase.catalogjanitor.interval" value="5000"/>
    <property name="hbase.rpc.timeout" value="10000"/>
  ]]></value></property>

  <cluster lab="true">
    <include file="../hdfs/services.xml"/>
    <node name="rest" faults="false"/>

    <!-- A master or RegionServer exits when its ZooKeeper session expires. -->
    <service name="master" nodes="m1,m2" port="16010" needs="zkfc,datanode">
      <file path="run">${var.run}</file>
      <file path="conf/log4j.properties">${var.log4j}</file>
      <file path="conf/hdfs-site.xml">${var.hadoop.site}</file>
      <file path="conf/hbase-site.xml">&lt;configuration>${var.hbase.site}&lt;/configuration></file>
      <file path="conf/hadoop-metrics2-hbase.properties">*.period=1</file>
      <start>AGAIN=yes ./run hbase 384m hbase.master.HMaster start</start>
    </service>

    <service name="regionserver" nodes="rs1,rs2,rs3" port="16030" needs="master" boot="${var.regionserver.boot}">
      <file path="run">${var.run}</file>
      <file path="conf/log4j.properties">${var.log4j}</file>
      <file path="conf/hdfs-site.xml">${var.hadoop.site}</file>
      <file path="conf/hbase-site.xml">&lt;configuration>${var.hbase.site}&lt;/configuration></file>
      <file path="conf/hadoop-metrics2-hbase.properties">*.period=1</file>
      <start>AGAIN=yes ./run hbase 512m hbase.regionserver.HRegionServer start</start>
    </service>

    <!-- Left to itself the gateway retries for minutes, and a write may then land twice. -->
    <service name="rest" nodes="rest" port="8080" needs="regionserver">
      <file path="run">${var.run}</file>
      <file path="conf/log4j.properties">${var.log4j}</file>
      <file path="conf/hbase-site.xml"><![CDATA[
        <configuration>
          ${var.hbase.site}
          <property name="hbase.client.retries.number" value="0"/>
          <property name="hbase.client.operation.timeout" value="2000"/>
          <property name="hbase.client.meta.operation.timeout" value="2000"/>
        </configuration>
      ]]></file>
      <start>./run hbase 256m hbase.rest.RESTServer start -p 8080 --infoport 8085</start>
    </service>
  </cluster>
</configuration>
