#pragma once

#include <sys/socket.h>

#include "serve/address.h"

namespace snug {

// Gives the socket, and sets `at` to where it listens. Throws Error.
int listen_at(ListenAddress& at);

// Of a socket of IPv4 or IPv6.
ListenAddress address_in(const sockaddr* address);

}  // namespace snug
