<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.backspool</groupId>
    <artifactId>backspool</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cluster-state</artifactId>
  <description>Snapshots of a cluster's topics and groups, and the status of their archive. Internal.</description>

  <dependencies>
    <dependency>
      <groupId>io.backspool</groupId>
      <artifactId>segment-store</artifactId>
    </dependency>
    <!-- Only status uses it, so the plugin goes without. -->
    <dependency>
      <groupId>io.backspool</groupId>
      <artifactId>text</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>2.22.4</version>
    </dependency>
    <!-- In the plugin, the worker supplies it. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>${kafka.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
