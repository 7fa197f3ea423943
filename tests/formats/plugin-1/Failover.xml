<?xml version="1.0"?>
<!-- Needs the plugin to be built in the folder build. The first task passes. The second fails, since
     memcached keeps nothing on disk. -->
<configuration>
  <property name="plugins" value="build/libmemcached.so"/>
  <property name="system" value="memcached"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="policy" value="OneByOneActionPolicy"/>
  <property name="rounds" value="2"/>

  <cluster lab="true">
    <service name="memcached" nodes="n1" port="11211">
      <start>memcached</start>
    </service>
  </cluster>

  <action type="PauseProcess" duration="1s"/>
  <action type="KillProcess" duration="500ms"/>
</configuration>
