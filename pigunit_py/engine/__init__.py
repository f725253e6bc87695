"""Runs scripts in one warm JVM, each as if in a fresh `pig -x local`, inside a scratch folder."""
