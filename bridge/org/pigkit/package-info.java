/** Adapters from Pig's interfaces to Python. They hold no domain logic, and use only Java 8. */
package org.pigkit;
