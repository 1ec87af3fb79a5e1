#include "setup.h"

#include <fmt/core.h>

#include "builtins.h"
#include "faro/base/text.h"
#include "faro/kit/boundary.h"
#include "faro/kit/info.h"

namespace faro::kryo {

Setup::Setup(const faro_plan_request& request)
    : wire_(kit::Settings(request.settings).flag(kUnsafe)),
      tracks_references_(kit::Settings(request.settings).flag(kReferenceTracking)),
      requires_registration_(kit::Settings(request.settings).flag(kRegistrationRequired)) {
  const kit::Settings settings(request.settings);
  const auto add_builtins = [&](std::span<const Builtin> builtins) {
    for (const Builtin& builtin : builtins) add(builtin.name, FARO_NEXT_CLASS_ID, false);
  };
  add_builtins(registered_builtins().first(kBeforeUsers));
  for (const std::string& name : settings.list(kClassesToRegister)) {
    add_users(name, FARO_NEXT_CLASS_ID);
  }
  for (const std::string& name : settings.list(kRegistrator)) run_registrator(request, name);
  add_builtins(registered_builtins().subspan(kBeforeUsers));
  shape_ = &describe(*request.type);
}

void Setup::run_registrator(const faro_plan_request& request, const std::string& name) {
  struct Table : faro_classes {
    Setup* setup;
  };
  Table table{{sizeof(faro_classes), nullptr, nullptr}, this};
  table.describe = [](faro_classes* self, const faro_type* type, faro_error* error) {
    return kit::guard(error, [&] { static_cast<Table*>(self)->setup->describe(*type); });
  };
  table.add = [](faro_classes* self, const char* class_name, std::int32_t id, faro_error* error) {
    return kit::guard(error, [&] { static_cast<Table*>(self)->setup->add_users(class_name, id); });
  };
  try {
    kit::call(request.run_registrator, &request, name.c_str(), &table);
  } catch (const Error& error) {
    throw error.within(kRegistrator.key);
  }
}

void Setup::add_users(std::string_view name, std::int32_t id) {
  if (name.empty() || id < FARO_NEXT_CLASS_ID) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the class {} cannot have the id {}", quote(name), id));
  }
  add(user_names_.emplace_back(name), id, true);
}

void Setup::add(std::string_view name, std::int32_t id, bool by_user) {
  if (ids_.contains(name)) return;
  while (names_.contains(next_id_)) ++next_id_;
  const std::uint32_t given = id == FARO_NEXT_CLASS_ID ? next_id_ : static_cast<std::uint32_t>(id);
  if (const auto [owner, added] = names_.emplace(given, name); !added) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} cannot have the id {}, which is that of {}", quote(name), given,
                            quote(owner->second)));
  }
  ids_.emplace(name, Registration{given, by_user});
}

const Shape& Setup::describe(const faro_type& type) {
  const Shape& shape = mapping_.shape_of(type);
  for (; described_ < mapping_.named_shapes().size(); ++described_) {
    const Shape* named = mapping_.named_shapes()[described_];
    descriptions_.emplace(named->jvm_class->name, named);
  }
  return shape;
}

std::optional<std::uint32_t> Setup::id_of(std::string_view name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(found->second.id);
}

std::string_view Setup::name_of(std::uint32_t id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? std::string_view() : found->second;
}

bool Setup::registered_by_user(std::string_view name) const {
  const auto found = ids_.find(name);
  return found != ids_.end() && found->second.by_user;
}

const Shape* Setup::description(std::string_view name) const {
  const auto found = descriptions_.find(name);
  return found == descriptions_.end() ? nullptr : found->second;
}

}  // namespace faro::kryo
