<?xml version="1.0"?>
<configuration>
  <include file="../../../conf/examples/redis-sentinel/cluster.xml"/>
  <include file="storm.xml"/>

  <property name="var.provider" value="RedisActionProvider"/>
  <!-- Sentinel may promote either replica, so a write is safe only once both have it. -->
  <property name="redis.wait" value="2"/>
</configuration>
