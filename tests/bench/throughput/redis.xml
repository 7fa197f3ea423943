<?xml version="1.0"?>
<!-- Unthrottled validators on one Redis without persistence. The fault does nothing, and sets the task's length. -->
<configuration>
  <property name="system" value="redis"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>
  <property name="http.port" value="-1"/>
  <property name="client.routing" value="pinned"/>
  <property name="client.rate" value="0"/>
  <property name="client.count" value="8"/>
  <property name="client.timeout" value="5s"/>

  <cluster lab="true">
    <service name="redis" nodes="n1" port="6379">
      <start>exec redis-server --bind ${node.address} --protected-mode no --save ''</start>
    </service>
  </cluster>

  <action type="Script" inject="true" heal="true"/>
</configuration>
