#include "poller.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>

#include "faro/base/error.h"

namespace faro::net {

Poller::Descriptor::Descriptor(int descriptor) : fd(descriptor) {
  if (fd < 0) throw_errno("create", "an event loop");
}

Poller::Descriptor::~Descriptor() { close(fd); }

Poller::Poller()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  watch(event_.fd);
}

void Poller::watch(int fd) const {
  epoll_event event{.events = EPOLLIN, .data = {.fd = fd}};
  if (epoll_ctl(epoll_.fd, EPOLL_CTL_ADD, fd, &event) != 0) throw_errno("watch", "a socket");
}

void Poller::unwatch(int fd) const noexcept { epoll_ctl(epoll_.fd, EPOLL_CTL_DEL, fd, nullptr); }

void Poller::wake() noexcept {
  if (!woken_.exchange(true)) eventfd_write(event_.fd, 1);
}

const std::vector<int>& Poller::wait(Millis limit) {
  std::array<epoll_event, 64> events;
  const int count = epoll_wait(epoll_.fd, events.data(), static_cast<int>(events.size()),
                               static_cast<int>(limit.count()));
  ready_.clear();
  for (int i = 0; i < count; ++i) {
    const int fd = events[static_cast<std::size_t>(i)].data.fd;
    if (fd == event_.fd) {
      eventfd_t ignored = 0;
      eventfd_read(fd, &ignored);
      woken_ = false;
    } else {
      ready_.push_back(fd);
    }
  }
  return ready_;
}

}  // namespace faro::net
