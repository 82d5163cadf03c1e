//! An animation as a glTF file.

use super::Animation;
use super::track::{Track, narrow};
use crate::failure::{Failure, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use evenstep::Lens;
use gltf::binary::{Glb, Header};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Node, Root, camera};
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Binary,
    /// JSON, with the keys inside it.
    Text,
}

impl Container {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "glb" => Ok(Self::Binary),
            Some(extension) if extension == "gltf" => Ok(Self::Text),
            _ => {
                Err(Failure::Arguments(format!("{}: --gltf needs a name that ends in .glb or .gltf.", path.display())))
            }
        }
    }
}

struct Document {
    root: Root,
    keys: Vec<u8>,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
    interpolation: Interpolation,
}

impl Animation {
    pub fn encode(self, container: Container) -> Result<Vec<u8>> {
        let interpolation = if self.is_blended { Interpolation::Linear } else { Interpolation::Step };
        let (root, keys, channels, samplers) = Default::default();
        let mut document = Document { root, keys, channels, samplers, interpolation };
        document.root.asset.generator = Some(concat!("evenstep ", env!("CARGO_PKG_VERSION")).to_owned());

        let mut indices = BTreeMap::new();
        for (&id, actor) in &self.cast.0 {
            let tracks = &actor.tracks;
            let camera = actor.lens.map(|lens| document.root.push(camera_of(&lens, &actor.name)));
            let node = document.root.push(Node {
                name: Some(actor.name.clone()),
                camera,
                translation: tracks.position.values.first().copied(),
                rotation: tracks.rotation.values.first().copied().map(json::scene::UnitQuaternion),
                scale: tracks.scale.values.first().copied(),
                ..Node::default()
            });
            document.animate(node, Property::Translation, &tracks.position);
            document.animate(node, Property::Rotation, &tracks.rotation);
            document.animate(node, Property::Scale, &tracks.scale);
            indices.insert(id, node);
        }
        let mut roots = Vec::new();
        for (id, actor) in &self.cast.0 {
            let siblings = match actor.parent.and_then(|parent| indices.get(&parent)) {
                Some(parent) => document.root.nodes[parent.value()].children.get_or_insert_default(),
                None => &mut roots,
            };
            siblings.push(indices[id]);
        }
        document
            .finish(roots, container)
            .map_err(|error| Failure::Arguments(format!("the glTF cannot be made: {error}.")))
    }
}

impl Document {
    fn animate<const N: usize>(&mut self, node: Index<Node>, property: Property, track: &Track<N>) {
        if track.is_constant() {
            return;
        }
        let input = self.add_accessor(&track.times, Type::Scalar);
        let times = &mut self.root.accessors[input.value()];
        times.min = track.times.first().map(|&time| vec![time].into());
        times.max = track.times.last().map(|&time| vec![time].into());
        let output = self.add_accessor(track.values.as_flattened(), if N == 4 { Type::Vec4 } else { Type::Vec3 });
        let interpolation = Valid(self.interpolation);
        let sampler = Sampler { input, output, interpolation, extensions: None, extras: Default::default() };
        self.channels.push(Channel {
            sampler: Index::push(&mut self.samplers, sampler),
            target: Target { node, path: Valid(property), extensions: None, extras: Default::default() },
            extensions: None,
            extras: Default::default(),
        });
    }

    /// All are in the first view of the first buffer, which [`Document::finish`] adds.
    fn add_accessor(&mut self, numbers: &[f32], kind: Type) -> Index<json::Accessor> {
        let offset = self.keys.len();
        self.keys.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        self.root.push(json::Accessor {
            buffer_view: Some(Index::new(0)),
            byte_offset: Some(offset.into()),
            count: (numbers.len() / kind.multiplicity()).into(),
            component_type: Valid(GenericComponentType(ComponentType::F32)),
            type_: Valid(kind),
            min: None,
            max: None,
            name: None,
            normalized: false,
            sparse: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    /// glTF allows no empty scene, animation or buffer, so those are left out.
    fn finish(self, roots: Vec<Index<Node>>, container: Container) -> Result<Vec<u8>, gltf::Error> {
        let Self { mut root, keys, channels, samplers, .. } = self;
        if !roots.is_empty() {
            let scene = json::Scene { nodes: roots, name: None, extensions: None, extras: Default::default() };
            root.scene = Some(root.push(scene));
        }
        if !keys.is_empty() {
            let name = Some("recording".to_owned());
            root.push(json::Animation { name, channels, samplers, extensions: None, extras: Default::default() });
            let embed = || format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&keys));
            let (byte_length, uri) = (keys.len().into(), (container == Container::Text).then(embed));
            let buffer =
                root.push(json::Buffer { byte_length, uri, name: None, extensions: None, extras: Default::default() });
            root.push(json::buffer::View {
                buffer,
                byte_length,
                byte_offset: None,
                byte_stride: None,
                target: None,
                name: None,
                extensions: None,
                extras: Default::default(),
            });
        }
        let json = root.to_vec()?;
        if container == Container::Text {
            return Ok(json);
        }
        // The writer works out the length.
        let header = Header { magic: *b"glTF", version: 2, length: 0 };
        Glb { header, json: json.into(), bin: (!keys.is_empty()).then(|| keys.into()) }.to_vec()
    }
}

/// A glTF camera sees nothing behind it, and an orthographic one needs a width, which is taken as that of 16:9.
fn camera_of(lens: &Lens, name: &str) -> json::Camera {
    let size = |number: f64| narrow(number).max(1e-6);
    let [near, far] = lens.planes();
    let (znear, zfar) = (size(near).min(f32::MAX / 2.0), size(far));
    let (zfar, is_flat) = (zfar.max(znear.next_up()), lens.fov() == 0.0);
    json::Camera {
        name: Some(name.to_owned()),
        type_: Valid(if is_flat { camera::Type::Orthographic } else { camera::Type::Perspective }),
        orthographic: is_flat.then(|| camera::Orthographic {
            xmag: size(lens.height() / 2.0 * 16.0 / 9.0),
            ymag: size(lens.height() / 2.0),
            znear: if near > 0.0 { znear } else { 0.0 },
            zfar,
            extensions: None,
            extras: Default::default(),
        }),
        perspective: (!is_flat).then(|| camera::Perspective {
            yfov: size(lens.fov()),
            aspect_ratio: None,
            znear,
            zfar: Some(zfar),
            extensions: None,
            extras: Default::default(),
        }),
        extensions: None,
        extras: Default::default(),
    }
}
