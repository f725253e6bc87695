"""Gets Java, the jars and the library, and starts a JVM with them."""
