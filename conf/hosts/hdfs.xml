<?xml version="1.0"?>
<!-- How `failover init` recognises HDFS on a host. docs/real-hosts.md explains the attributes. -->
<configuration>
  <property name="client.timeout" value="3s"/>
  <property name="client.rate" value="4"/>
  <property name="external.rate" value="1"/>
  <property name="action.timeout" value="90s"/>

  <service name="namenode" process="^[^ ]*java .*\.NameNode( |$)" port="9870" data.pattern="^(.*)/in_use.lock$"
           variables="^(CLASSPATH$|HADOOP_|HBASE_)"/>
  <service name="datanode" process="^[^ ]*java .*\.DataNode( |$)" port="9864" data.pattern="^(.*)/in_use.lock$"
           variables="^(CLASSPATH$|HADOOP_|HBASE_)"/>
  <service name="journalnode" process="^[^ ]*java .*\.JournalNode( |$)" port="8480" optional="true" data.pattern="^(.*)/in_use.lock$"
           variables="^(CLASSPATH$|HADOOP_|HBASE_)"/>
</configuration>
