# Gives the items of the JSON lists that we know. `$tag` is Taskmaster's current tag, or null.
# Keys come in lower case, without `_` or `-`.

# Adding nothing makes 7 of 7.0.
def as_text: if type == "number" then . + 0 end | tostring;

def is_list_of_work: IN("userstories", "stories", "features", "tasks", "subtasks", "items", "issues");
def has_state: any(has("passes", "status", "done", "complete", "completed"); .);
def is_closed: .status | tostring | ascii_downcase | IN("done", "completed", "cancelled", "deferred");

# beads keeps memories, deleted issues and its own machinery among the issues.
def is_bookkeeping:
  (.type == "memory" and has("key")) or .status == "tombstone"
  or (has("issuetype") and any(.ephemeral, .istemplate, .pinned; . == true))
  or (.issuetype | IN("merge-request", "gate", "molecule", "message", "event", "agent", "role", "rig"));

# `$name` is the key that holds the value, and `$parent` what its items inherit.
def items($name; $parent):
  def within($parent): to_entries[] | .key as $name | .value | items($name; $parent);

  def item:
    (if .id == null then . else .id |= $parent.prefix + as_text end) as $item
    | ($item | {id, title, name, description, text, passes, status, done, complete, completed})
      + {optional: (.optional == true), parent_is_closed: $parent.is_closed},
      # Taskmaster numbers subtasks within their task, and may leave them pending when it is done.
      (($parent.is_closed or is_closed) as $is_closed
        | .subtasks | items("subtasks"; {prefix: "\($item.id // "").", $is_closed})),
      (("userstories", "stories", "features", "tasks") as $name
        | .[$name] | arrays | items($name; $parent));

  if type == "object" then within($parent)
  elif type != "array" then empty
  else
    if $name == "userstories"
      or any(.[] | objects; has("passes") or (has_state and ($name | is_list_of_work)))
    then .[] | if type != "object" then . elif is_bookkeeping then empty else item end
    else .[] | objects | within($parent)
    end
  end;

def is_tag: type == "object" and (.tasks | type == "array");

if type == "object" and any(.[]; is_tag) and all(.[] | iterables; is_tag) then
  (if $tag != null and has($tag) then {($tag): .[$tag]} end)
  | to_entries[] | select(.value | is_tag)
  | (if .key == "master" then "" else .key + "/" end) as $prefix
  | .value | items(""; {$prefix, is_closed: false})
else items("items"; {prefix: "", is_closed: false})
end
