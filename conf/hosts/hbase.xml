<?xml version="1.0"?>
<!-- How `failover init` recognises HBase on a host. docs/real-hosts.md explains the attributes. -->
<configuration>
  <property name="client.timeout" value="2s"/>
  <property name="client.rate" value="15"/>
  <property name="external.rate" value="2"/>
  <property name="action.timeout" value="90s"/>
  <property name="recovery.timeout" value="3m"/>

  <service name="master" process="^[^ ]*java .*\.HMaster( |$)" port="16010"
           variables="^(CLASSPATH$|HADOOP_|HBASE_)"/>
  <service name="regionserver" process="^[^ ]*java .*\.HRegionServer( |$)" port="16030"
           variables="^(CLASSPATH$|HADOOP_|HBASE_)"/>
  <service name="rest" process="^[^ ]*java .*\.RESTServer( |$)" port="8080"
           variables="^(CLASSPATH$|HADOOP_|HBASE_)"/>
</configuration>
