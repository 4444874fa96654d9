#include "kube/runtimes/launch.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace snug {
namespace {

using From = Launch::From;

// Dashboards and the like, which would only cost time.
bool is_data(const Doc& entry) {
  return entry.key().ends_with(".json") || std::ssize(entry.text()) > 256 * kKi;
}

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string command_line(const Doc& container) {
  std::string line;
  for (const char* list : {"command", "args"}) {
    for (const Doc& word : container[list]) line.append(word.text()).append(1, '\n');
  }
  return line;
}

void read_command(const std::string& line, Launch& launch) {
  if (line.empty()) return;
  launch.command = find_sizes(line);
  std::string_view before;
  for (const std::string_view word : words_of(line)) {
    // "--user=mysql" and "-U postgres" start no program.
    const std::string_view flag = std::exchange(before, word);
    const bool is_value =
        flag.starts_with('-') &&
        (line[word.data() - line.data() - 1] == '=' ||
         is_one_of(flag, {"-u", "-U", "-h", "-d", "--user", "--username", "--host"}));
    if (word.starts_with('-') || is_value) continue;
    const Word program = last_part(word);
    for (const Runtime& runtime : runtimes()) {
      if (fits_any(runtime.programs, program)) launch.by_program.push_back(&runtime);
      if (has(runtime.clients, word)) launch.client_of.push_back(&runtime);
    }
  }
}

void read_names(const Doc& container, Launch& launch) {
  static constexpr Word kHelpers[] = {"*exporter*", "*operator*", "*sentinel*"};
  const Word name = container["name"].text();
  // An operator supplies the image, and names the container after the program.
  const Word image =
      container["image"].is_null() ? name.text : short_image_name(container["image"].text());
  std::vector<Word> clues;
  if (!fits_any(kHelpers, image) && !fits_any(kHelpers, name)) {
    clues = {image, name};
    for (const Doc& port : container["ports"]) clues.emplace_back(port["containerPort"].text());
  }
  for (const Runtime& runtime : runtimes()) {
    if (fits_any(runtime.images, image)) launch.by_image.push_back(&runtime);
    const auto hints_at_it = [&](const Word& clue) { return fits_any(runtime.hints, clue); };
    if (std::ranges::any_of(clues, hints_at_it)) launch.by_hint.push_back(&runtime);
  }
}

void read_variable(const Doc& entry, Launch& launch) {
  const Doc& from = entry["valueFrom"];
  Launch::Variable variable{.name = entry["name"].text()};
  const std::string& field = from["resourceFieldRef"]["resource"].text();
  if (const Doc& reference = from["configMapKeyRef"]; reference.is_map()) {
    variable.from = From::kConfigMap;
    variable.source = reference["name"].text();
    variable.key = reference["key"].text();
  } else if (from["secretKeyRef"].is_map()) {
    variable.from = From::kSecret;
    variable.source = from["secretKeyRef"]["name"].text();
  } else if (field.ends_with(".memory")) {
    variable.from = field == "limits.memory" ? From::kMemoryLimit : From::kMemoryRequest;
  } else if (from.is_null()) {
    variable.value = find_sizes(entry["value"].text());
  }
  launch.variables.push_back(std::move(variable));
}

// Whether a runtime that the container itself names keeps its settings in such a place.
bool is_config_place(const Launch& launch, const std::string& place) {
  return std::ranges::any_of(runtimes(), [&](const Runtime& runtime) {
    const auto is_its = [&](const Runtime* one) { return one->family() == runtime.name; };
    return (std::ranges::any_of(launch.by_image, is_its) ||
            std::ranges::any_of(launch.by_program, is_its)) &&
           fits_any(runtime.config_mounts, place);
  });
}

bool holds_other_files(std::string_view path) {
  static constexpr Word kPaths[] = {"*tls*",        "*cert*",   "*ssl*",       "*password*",
                                    "*credential*", "*initdb*", "*/secrets/*", "*/secrets"};
  return fits_any(kPaths, path);
}

// `holder` is a volume, or one source of a projected volume.
void read_config_files(const Doc& holder, const Doc& mount, const std::string& line,
                       Launch& launch) {
  const bool is_secret = holder["secret"].is_map();
  const Doc& files = holder[is_secret ? "secret" : "configMap"];
  const std::string& path = mount["mountPath"].text();
  if (!files.is_map() || holds_other_files(path)) return;
  Launch::Import import{.from = is_secret ? From::kSecret : From::kConfigMap,
                        .source = files["name"].text() + files["secretName"].text()};
  if (import.source == "kube-root-ca.crt") return;
  import.is_likely = is_config_place(launch, path + " " + import.source);
  const std::vector<std::string_view> words = words_of(line);
  const bool has_its_script = std::ranges::any_of(words, [&](std::string_view word) {
    return word.starts_with(path) && word.ends_with(".sh");
  });
  const bool shows_runtime =
      !launch.by_image.empty() || !launch.by_program.empty() || !launch.by_hint.empty();
  if (!import.is_likely && (is_secret || !(shows_runtime || has_its_script))) return;
  const std::string& only = mount["subPath"].text();
  for (const Doc& item : files["items"]) {
    if (item["path"].text().starts_with(only)) import.keys.push_back(item["key"].text());
  }
  if (files["items"].children().empty() && !only.empty()) import.keys.push_back(only);
  if (!import.keys.empty() && std::ranges::all_of(import.keys, holds_other_files)) return;
  launch.config_files.push_back(std::move(import));
}

void read_mount(const Doc& mount, const Doc& volume, const std::string& line, Launch& launch) {
  read_config_files(volume, mount, line, launch);
  for (const Doc& source : volume["projected"]["sources"]) {
    read_config_files(source, mount, line, launch);
  }
  const Doc& folder = volume["emptyDir"];
  if (folder["medium"].text() != "Memory" || mount["readOnly"].is_true()) return;
  const Amount size = parse_units(folder["sizeLimit"].text());
  const MemorySetting setting{.runtime = "the volume " + volume["name"].text(),
                              .name = "sizeLimit",
                              .use = MemorySetting::Use::kVolume,
                              .bytes = size > 0 ? size : std::nullopt,
                              .shared = true};
  if (!has(launch.volumes, setting)) launch.volumes.push_back(setting);
}

}  // namespace

std::string_view short_image_name(std::string_view image) {
  const std::string_view name = last_part(image.substr(0, image.find('@')));
  return name.substr(0, name.find(':'));
}

Launch read_launch(const Doc& container, const Doc& pod_volumes) {
  Launch launch;
  const std::string line = command_line(container);
  read_names(container, launch);
  read_command(line, launch);
  launch.has_huge_pages = std::ranges::any_of(container["resources"]["limits"], [](const Doc& one) {
    return one.key().starts_with("hugepages-") && parse_units(one.text()) > 0;
  });
  for (const Doc& entry : container["env"]) read_variable(entry, launch);
  for (const Doc& entry : container["envFrom"]) {
    const bool is_secret = entry["secretRef"].is_map();
    launch.imports.push_back(
        {.from = is_secret ? From::kSecret : From::kConfigMap,
         .source = entry[is_secret ? "secretRef" : "configMapRef"]["name"].text(),
         .prefix = entry["prefix"].text()});
  }
  for (const Doc& mount : container["volumeMounts"]) {
    for (const Doc& volume : pod_volumes) {
      if (volume["name"].text() == mount["name"].text()) read_mount(mount, volume, line, launch);
    }
  }
  return launch;
}

ConfigMapSizes read_config_map_sizes(const Meta& meta, const Doc& config_map) {
  ConfigMapSizes made{.meta = {.ns = meta.ns, .name = meta.name, .bundle = meta.bundle}};
  for (const Doc& entry : config_map["data"]) {
    if (!is_data(entry)) made.by_key[entry.key()] = find_sizes(entry.text());
  }
  return made;
}

}  // namespace snug
