<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of HBase's servers and client, for setup.sh. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>failover</groupId>
  <artifactId>hbase-servers</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <properties>
    <hbase.version>2.6.4-hadoop3</hbase.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-server</artifactId>
      <version>${hbase.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-rest</artifactId>
      <version>${hbase.version}</version>
    </dependency>
  </dependencies>
</project>
