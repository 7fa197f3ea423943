<?xml version="1.0"?>
<!-- Three NATS servers in a lab. failover does not know them: jetstream.py is their client and checker. -->
<configuration>
  <property name="script.validator" value="./jetstream.py client"/>
  <property name="script.checker" value="./jetstream.py health ${var.storage}"/>
  <property name="script.roles" value="./jetstream.py roles"/>
  <property name="var.storage" value="file"/>

  <cluster lab="true">
    <service name="nats" nodes="n1,n2,n3" port="4222">
      <start>
        /usr/sbin/nats-server --name ${node.name} --addr ${node.address} --jetstream --store_dir data \
          --cluster_name lab --cluster nats://${node.address}:6222 \
          --routes nats://${n1.address}:6222,nats://${n2.address}:6222,nats://${n3.address}:6222
      </start>
    </service>
  </cluster>
</configuration>
