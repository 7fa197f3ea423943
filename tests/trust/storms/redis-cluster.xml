<?xml version="1.0"?>
<configuration>
  <include file="../../../conf/examples/redis-cluster/cluster.xml"/>
  <include file="storm.xml"/>

  <property name="var.provider" value="RedisClusterActionProvider"/>
  <!-- A write is safe only once the shard's one replica has it. -->
  <property name="redis.wait" value="1"/>
  <!-- A node whose clock steps back stops pinging its peers; see docs/benchmarks-reliability.md. -->
  <property name="action.weight.ClockSkew" value="0"/>
</configuration>
