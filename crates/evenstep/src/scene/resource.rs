//! Resources: state that belongs to the whole scene.

use super::{Loading, Scene, Solids, UntrustedSave};
use crate::error::{Error, Result};
use crate::math::Shift;
use crate::state::{Digests, State, StateWriter, decode, encode, require_same, unfaithful};
use std::any::{Any, TypeId};

/// State that belongs to the scene as a whole, such as a score or a physics world.
pub trait Resource: State {
    /// The type's name in reports and saved state. It must be unique, and stay the same for as long as saved state is
    /// kept. Built-in names are in snake case, and any that are added will start with `evenstep.`.
    const NAME: &'static str;

    /// Change this when the same input would no longer give the same steps, so that recordings from before are
    /// reported as not comparable, and not as desyncs.
    const VERSION: &'static str = "";

    /// Called as it is inserted, to take note of what the scene has already. A restore does not call it.
    fn on_insert(&mut self, _scene: &Scene) {}

    /// Called when the whole scene is warped.
    fn on_warp(&mut self, _shift: &Shift) {}

    /// Adds what is to be hashed and compared, which by default is all that it saves. A large resource can add
    /// digests that it keeps in place of what seldom changes. They must depend on nothing but its value.
    ///
    /// It is called again only after the resource has been handed out to change.
    fn add_to_hash(&self, state: &mut StateWriter) {
        state.add(Self::NAME, self);
    }

    /// Called before the resource is saved as bytes. Return an error if the bytes would leave out part of its value.
    fn check_savable(&self) -> Result {
        Ok(())
    }

    /// Called on a resource that was loaded from bytes, with the one that the scene has now. This is the place to
    /// take over what is not saved.
    fn on_load(&mut self, _current: &Self) {}

    /// Loads the resource from a save that is [not trusted](crate::LoadOptions::untrusted). By default it loads as from
    /// a trusted save. A resource that holds bytes which cannot be checked should skip them here.
    fn load_untrusted(save: &mut UntrustedSave<'_, Self>) -> Result<Self> {
        let mut loaded: Self = save.read()?;
        if let Some(current) = save.current() {
            loaded.on_load(current);
        }
        Ok(loaded)
    }

    /// Called after the scene's state is replaced by a snapshot's. Use it only to update nodes with what loading the
    /// resource has changed. Any other change here would break replays and rollback.
    fn after_restore(_scene: &mut Scene) {}

    /// Returns the shapes in this resource that cameras may not enter. By default there are none.
    fn solids(&self) -> Option<&dyn Solids> {
        None
    }
}

/// The place for a resource of one type.
pub(crate) trait Holder: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn version(&self) -> &'static str;
    fn blank(&self) -> Box<dyn Holder>;
    fn copy(&mut self, source: Option<&dyn Holder>);
    fn describe(&self, out: &mut StateWriter);
    /// It is one part.
    fn digests(&self) -> &Digests;
    fn save(&self) -> Option<Result<Vec<u8>>>;
    /// Refuses what `save` gave if it would not load as this resource.
    fn check_saved(&self, bytes: &[u8]) -> Result;
    /// A holder of what `bytes` say, in place of this one.
    fn load(&self, bytes: &[u8], loading: &mut Loading) -> Result<Box<dyn Holder>>;
    fn after_restore(&self) -> fn(&mut Scene);
    fn warp(&mut self, shift: &Shift);
    fn solids(&self) -> Option<&dyn Solids>;
}

impl dyn Holder {
    pub fn kind(&self) -> TypeId {
        (self as &dyn Any).type_id()
    }
}

struct Held<T> {
    /// Boxed, so that lending it out moves a pointer.
    value: Option<Box<T>>,
    digests: Digests,
}

impl<T> Held<T> {
    fn new(value: Option<Box<T>>) -> Self {
        let mut held = Self { value, digests: Digests::default() };
        held.digests.spoil(0);
        held
    }

    fn value_to_change(&mut self) -> &mut Option<Box<T>> {
        self.digests.spoil(0);
        &mut self.value
    }
}

impl<T: Resource> Holder for Held<T> {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn version(&self) -> &'static str {
        T::VERSION
    }

    fn blank(&self) -> Box<dyn Holder> {
        Box::new(Self::new(None))
    }

    fn copy(&mut self, source: Option<&dyn Holder>) {
        match source.and_then(|source| (source as &dyn Any).downcast_ref::<Self>()) {
            Some(source) => {
                self.value.clone_from(&source.value);
                self.digests.clone_from(&source.digests);
            }
            None => *self.value_to_change() = None,
        }
    }

    fn describe(&self, out: &mut StateWriter) {
        if let Some(resource) = &self.value {
            resource.add_to_hash(out);
        }
    }

    fn digests(&self) -> &Digests {
        &self.digests
    }

    fn save(&self) -> Option<Result<Vec<u8>>> {
        self.value.as_ref().map(|resource| resource.check_savable().and_then(|()| encode(resource)))
    }

    fn check_saved(&self, bytes: &[u8]) -> Result {
        let loaded: Box<T> = decode(bytes, T::NAME).map_err(|error| unfaithful(T::NAME, &error))?;
        require_same(T::NAME, &self.value, &Some(loaded))
    }

    fn after_restore(&self) -> fn(&mut Scene) {
        T::after_restore
    }

    fn load(&self, bytes: &[u8], loading: &mut Loading) -> Result<Box<dyn Holder>> {
        if !loading.is_trusted() {
            let loaded = T::load_untrusted(&mut UntrustedSave { bytes, current: self.value.as_deref(), loading })?;
            return Ok(Box::new(Self::new(Some(Box::new(loaded)))));
        }
        let mut loaded: Box<T> = decode(bytes, T::NAME)?;
        if let Some(current) = &self.value {
            loaded.on_load(current);
        }
        Ok(Box::new(Self::new(Some(loaded))))
    }

    fn warp(&mut self, shift: &Shift) {
        if let Some(resource) = self.value_to_change() {
            resource.on_warp(shift);
        }
    }

    fn solids(&self) -> Option<&dyn Solids> {
        self.value.as_ref()?.solids()
    }
}

/// A scene whose resource has been taken out. It puts that back when dropped, also after a panic.
struct Loan<'a, T: Resource> {
    scene: &'a mut Scene,
    resource: Option<Box<T>>,
}

impl<T: Resource> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        if let Some(resource) = self.resource.take() {
            self.scene.put_back(resource);
        }
    }
}

impl Scene {
    /// Makes a resource type known, so that saved state that has it can be loaded. Inserting one does this too.
    pub fn register_resource<T: Resource>(&mut self) -> Result {
        if self.held::<T>().is_none() {
            // Kept in the order of their names, so that the order of inserting does not reach the hash.
            let place = self.data.resources.binary_search_by_key(&T::NAME, |holder| holder.name());
            self.data.resources.insert(place.err().ok_or(Error::NameTaken(T::NAME))?, Box::new(Held::<T>::new(None)));
        }
        Ok(())
    }

    /// Adds a resource, in place of any of the same type.
    pub fn insert_resource<T: Resource>(&mut self, mut resource: T) -> Result {
        self.register_resource::<T>()?;
        resource.on_insert(self);
        self.put_back(Box::new(resource));
        Ok(())
    }

    /// Takes a resource out of the scene.
    pub fn remove_resource<T: Resource>(&mut self) -> Option<T> {
        self.held::<T>()?.take().map(|boxed| *boxed)
    }

    /// The resource of this type.
    pub fn resource<T: Resource>(&self) -> Option<&T> {
        self.data
            .resources
            .iter()
            .find_map(|holder| (&**holder as &dyn Any).downcast_ref::<Held<T>>())?
            .value
            .as_deref()
    }

    /// Returns the resource of this type mutably, if the scene has one.
    pub fn resource_mut<T: Resource>(&mut self) -> Option<&mut T> {
        self.held::<T>()?.as_deref_mut()
    }

    /// Calls `visit` with mutable access to both a resource and the scene. The resource is out of the scene during the
    /// call.
    pub fn with_resource<T: Resource, R>(&mut self, visit: impl FnOnce(&mut T, &mut Self) -> Result<R>) -> Result<R> {
        let resource = self.held::<T>().and_then(Option::take);
        let loan = &mut Loan { scene: self, resource };
        visit(loan.resource.as_deref_mut().ok_or(Error::MissingResource(T::NAME))?, loan.scene)
    }

    /// The name and version of each resource type that has a version.
    pub(crate) fn resource_versions(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let all = self.data.resources.iter().map(|resource| (resource.name(), resource.version()));
        all.filter(|(_, version)| !version.is_empty())
    }

    pub(crate) fn resource_solids(&self) -> impl Iterator<Item = &dyn Solids> {
        self.data.resources.iter().filter_map(|resource| resource.solids())
    }

    fn put_back<T: Resource>(&mut self, resource: Box<T>) {
        if let Some(held) = self.held::<T>() {
            *held = Some(resource);
        }
    }

    fn held<T: Resource>(&mut self) -> Option<&mut Option<Box<T>>> {
        self.note_shared_edit();
        let mut holders = self.data.resources.iter_mut();
        Some(holders.find_map(|holder| (&mut **holder as &mut dyn Any).downcast_mut::<Held<T>>())?.value_to_change())
    }
}
