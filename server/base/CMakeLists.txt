terrane_module(terrane_base USES terrane_protocol Threads::Threads)
