"""The library on each platform: inside a host, released, installed and packaged."""
