<?xml version="1.0"?>
<!-- How `failover init` recognises ZooKeeper on a host. docs/real-hosts.md explains the attributes. -->
<configuration>
  <service name="zookeeper" process="^[^ ]*java .*\.(QuorumPeerMain|ZooKeeperServerMain)( |$)" port="2181"
           data.pattern="^(.*)/version-2/" init.scripts="zookeeper" variables="^CLASSPATH$"/>
</configuration>
