<?xml version="1.0"?>
<!-- A highly available HDFS in a lab. -->
<configuration>
  <property name="system" value="hdfs"/>
  <property name="client.user" value="nobody"/>
  <!-- A write is five requests and two pipelines. -->
  <property name="client.timeout" value="3s"/>
  <property name="client.rate" value="4"/>
  <property name="external.rate" value="1"/>
  <property name="action.timeout" value="90s"/>

  <cluster lab="true">
    <include file="services.xml"/>
  </cluster>
</configuration>
